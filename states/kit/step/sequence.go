package step

import (
	"context"
	"errors"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
)

// Sequence is several changes of one state. If one fails, the report holds those before it.
type Sequence []part

type part struct {
	pending, done, key string
	change             value.Value
	act                Action
}

// Add appends a change, with its comments and its entry in changes.
func (s *Sequence) Add(pending, done, key string, change value.Value, act Action) {
	*s = append(*s, part{pending, done, key, change, act})
}

// Say appends a comment on something that needs no change.
func (s *Sequence) Say(comment string) { *s = append(*s, part{pending: comment, done: comment}) }

func (s Sequence) report(separator string, comment func(part) string) states.Report {
	comments, changes := make([]string, len(s)), value.NewDict()
	for i, p := range s {
		comments[i] = comment(p)
		if p.act != nil {
			changes.With(p.key, p.change)
		}
	}
	return states.Report{Comment: strings.Join(comments, separator), Changes: changes}
}

// Plan returns the plan, whose comments separator joins.
func (s Sequence) Plan(separator string) states.Plan {
	plan := states.Plan{Preview: s.report(separator, func(p part) string { return p.pending })}
	if plan.Preview.Changes.Len() == 0 {
		return plan
	}
	done := func(p part) string { return p.done }
	plan.Apply = func(ctx context.Context, h host.Host) (_ states.Report, deferred error) {
		for i, p := range s {
			if p.act == nil {
				continue
			}
			if err := p.act(ctx, h); errors.Is(err, host.ErrDeferred) {
				deferred = err
			} else if err != nil && deferred == nil {
				return s[:i].report(separator, done), err
			}
		}
		return s.report(separator, done), deferred
	}
	return plan
}
