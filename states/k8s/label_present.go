package k8s

import (
	"context"
	"fmt"

	"gosalt/internal/value"
	"gosalt/states"
)

// LabelPresent is k8s.label_present.
type LabelPresent struct {
	Name  string `salt:"name,required" doc:"The label."`
	Value string `salt:"value" doc:"Its value, which may be empty."`
	Node
}

func (l *LabelPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	changed := func(outcome string) states.Report {
		return states.Report{Comment: fmt.Sprintf("Label %s %s", l.Name, outcome), Changes: value.NewDict().With(l.Name, value.Str(l.Value))}
	}
	return l.plan(ctx, env, changed("would be set"), func(current labels) (labels, states.Report) {
		switch old := current[l.Name]; {
		case old == nil:
			return labels{l.Name: &l.Value}, changed("created")
		case *old != l.Value:
			return labels{l.Name: &l.Value}, changed("updated")
		}
		return nil, states.Report{Comment: fmt.Sprintf("Label %s already set", l.Name)}
	})
}
