package fleet

import (
	"cmp"
	"errors"
	"time"

	"gosalt/internal/minion/master"
	"gosalt/internal/value"
)

// Pace is how carefully a stage is gone through: the pillar's gosalt:rollout, or the flags that replace it.
type Pace struct {
	Batch       master.Batch `salt:"batch" doc:"How many nodes are at work at once, as N or N%."`
	MaxFailures *int         `salt:"max_failures" doc:"How many may fail before no more start; under a batch, 0."`
	Pause       *Pause       `salt:"pause" doc:"The wait before a node takes the place of one that has changed."`
}

func (p *Pace) Validate() error {
	if p.MaxFailures != nil && *p.MaxFailures < 0 {
		return errors.New("max_failures cannot be negative")
	}
	return nil
}

// Pause is written in seconds, or with a unit.
type Pause time.Duration

func (p *Pause) DecodeArg(given value.Value) error {
	text := value.Text(given)
	length, err := time.ParseDuration(text)
	if err != nil {
		length, err = time.ParseDuration(text + "s")
	}
	if err != nil || length < 0 {
		return errors.New("use a number of seconds, or a time such as 2m")
	}
	*p = Pause(length)
	return nil
}

// paceOf returns the most careful that any node of a stage asks for.
func paceOf(plans []*plan) Pace {
	var pace Pace
	for _, planned := range plans {
		own := planned.pace
		if own.Batch.IsSet() && (!pace.Batch.IsSet() || own.Batch.Of(len(plans)) < pace.Batch.Of(len(plans))) {
			pace.Batch = own.Batch
		}
		if own.MaxFailures != nil && (pace.MaxFailures == nil || *own.MaxFailures < *pace.MaxFailures) {
			pace.MaxFailures = own.MaxFailures
		}
		if own.Pause != nil && (pace.Pause == nil || *own.Pause > *pace.Pause) {
			pace.Pause = own.Pause
		}
	}
	return pace
}

// over returns the pace with what it leaves open taken from another.
func (p Pace) over(other Pace) Pace {
	return Pace{cmp.Or(p.Batch, other.Batch), cmp.Or(p.MaxFailures, other.MaxFailures), cmp.Or(p.Pause, other.Pause)}
}
