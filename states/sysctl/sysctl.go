// Package sysctl holds the state that sets kernel parameters.
package sysctl

import (
	"context"
	"fmt"

	"gosalt/internal/value"
	"gosalt/modules/sysctl"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{states.Define[Present]("sysctl.present", "Sets a kernel parameter, now and for later boots.")}
}

type Present struct{ sysctl.Persistent }

func (p Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	apply, err := p.Persistent.Plan(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if apply == nil {
		return states.Unchanged("Sysctl value %s = %s is already set", p.Name, p.Value), nil
	}
	changes := step.Change(p.Name, p.Value)
	if number, ok := env.Arguments.Field("value").(value.Int); ok {
		changes.With(p.Name, number)
	}
	pending := fmt.Sprintf("Sysctl option %s set to be changed to %s", p.Name, p.Value)
	return step.Plan(pending, fmt.Sprintf("Updated sysctl value %s = %s", p.Name, p.Value), changes, apply), nil
}
