package k8s

import (
	"context"
	"errors"
	"regexp"

	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type LabelPresent struct {
	Name  string `salt:"name,required" doc:"The label."`
	Value string `salt:"value" doc:"Its value, which may be empty."`
	Node
}

// Validate holds the label to the API server's rules, which a preview could not learn from it.
func (l *LabelPresent) Validate() error {
	const word = `[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?`
	const rule = "up to 63 letters, digits, dots, hyphens and underscores, with a letter or digit at each end"
	if !regexp.MustCompile(`^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?` + word + `$`).MatchString(l.Name) {
		return errors.New("after an optional domain and slash, a label's name has " + rule)
	}
	if !regexp.MustCompile(`^(` + word + `)?$`).MatchString(l.Value) {
		return errors.New("a label's value has " + rule)
	}
	return nil
}

func (*LabelPresent) Records() record.Shape { return record.Kind[string]{Name: labelKind}.Shape() }

func (l *LabelPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	labels, err := l.labels(env)
	if err != nil {
		return states.Plan{}, err
	}
	subject := "Label " + l.Name
	changes := step.Change(l.Name, l.Value)
	put := labels.patch(env.Env, map[string]*string{l.Name: &l.Value})
	old, err := labels.Find(ctx, env.Env, l.Name)
	switch {
	case err != nil:
		return states.Blocked(states.Report{Comment: subject + " would be set, unless that is already so", Changes: changes}, err)
	case old == nil:
		return step.Plan(subject+" would be set", subject+" created", changes, put), nil
	case *old != l.Value:
		return step.Plan(subject+" would be set", subject+" updated", changes, put), nil
	}
	return states.Unchanged("%s already set", subject), nil
}
