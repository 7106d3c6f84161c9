// Package environ is the state that sets variables for the commands of later states.
package environ

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/environ"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Setenv]("environ.setenv", "Sets environment variables for the rest of the run."),
	}
}

type Setenv struct {
	Name  string      `salt:"name,required" doc:"The variable, unless value is a mapping."`
	Value value.Value `salt:"value,required" doc:"Its text or False, or a mapping of variables to such values."`
	environ.Options
}

func (s *Setenv) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	given, isMapping := s.Value.(*value.Dict)
	if !isMapping {
		given = value.NewDict().With(s.Name, s.Value)
	}
	wanted, err := s.Wanted(env.View(), given)
	if err != nil {
		return states.Plan{}, err
	}
	current, changes := environ.Current(env.View()), value.NewDict()
	for name, item := range wanted.All() {
		if !value.Equal(value.OrNone(current.Get(name)), item) {
			changes.Set(name, item)
		}
	}
	if changes.Len() == 0 {
		return states.Unchanged("Environ values were already set with the correct values"), nil
	}
	return states.Plan{
		Preview: states.Report{Comment: "Environ values will be changed", Changes: changes},
		Apply: func(_ context.Context, h host.Host) (states.Report, error) {
			environ.Set(h, changes)
			return states.Report{Comment: "Environ values were set", Changes: wanted}, nil
		},
	}, nil
}
