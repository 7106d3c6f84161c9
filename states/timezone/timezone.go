// Package timezone holds the state that sets the machine's time zone.
package timezone

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/timezone"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{states.Define[System]("timezone.system", "Sets the machine's time zone.")}
}

type System struct {
	Zone string `salt:"name,required" doc:"The zone, such as Europe/Prague."`
	UTC  bool   `salt:"utc" default:"true" doc:"Make the hardware clock keep UTC. With false, the clock is left alone."`
}

func (s System) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	isSet, err := timezone.IsSet(env.View(), s.Zone)
	if err != nil {
		return states.Plan{}, err
	}
	isUTC, err := timezone.ClockIsUTC(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	var steps step.Sequence
	if !isSet {
		steps.Add("Timezone "+s.Zone+" needs to be set", "Set timezone "+s.Zone, "timezone", value.Str(s.Zone),
			func(ctx context.Context, h host.Host) error { return timezone.Set(ctx, h, s.Zone) })
	}
	if s.UTC && !isUTC {
		steps.Add("UTC needs to be set to True", "Set UTC to True", "utc", value.Bool(true),
			func(ctx context.Context, h host.Host) error { return timezone.SetClock(ctx, h, true) })
	}
	if steps == nil {
		steps.Say("Timezone " + s.Zone + " already set")
	}
	return steps.Plan(", "), nil
}
