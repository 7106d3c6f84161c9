package k8s

import (
	"context"
	"strings"

	"gosalt/states"
)

type LabelFolderAbsent struct {
	Name string `salt:"name,required" doc:"What the labels have before their slash."`
	Node
}

func (l *LabelFolderAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	folder := strings.Trim(l.Name, "/") + "/"
	return l.planRemoval(ctx, env, "Label folder", folder, func(label string) bool { return strings.HasPrefix(label, folder) })
}
