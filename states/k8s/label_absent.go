package k8s

import (
	"context"

	"gosalt/states"
)

type LabelAbsent struct {
	Name string `salt:"name,required" doc:"The label."`
	Node
}

func (l *LabelAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return l.planRemoval(ctx, env, "Label", l.Name, func(label string) bool { return label == l.Name })
}
