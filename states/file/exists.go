package file

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/modules/file"
	"gosalt/states"
)

type Exists struct {
	Name file.Name `salt:"name,required" doc:"The path that must exist."`
}

func (e *Exists) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	found, err := leadsSomewhere(env.View(), e.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if !found {
		return states.Plan{}, host.Missing("Specified path %s does not exist", e.Name)
	}
	return states.Unchanged("Path %s exists", e.Name), nil
}

type Missing struct {
	Name file.Name `salt:"name,required" doc:"The path that must not exist."`
}

func (m *Missing) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	found, err := leadsSomewhere(env.View(), m.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if found {
		return states.Plan{}, fmt.Errorf("Specified path %s exists", m.Name) //nolint:staticcheck // Salt's words
	}
	return states.Unchanged("Path %s is missing", m.Name), nil
}

func leadsSomewhere(view host.View, name file.Name) (bool, error) {
	at, err := name.On(view)
	if err != nil {
		return false, err
	}
	info, err := host.OrAbsent(view.Stat(at))
	return info.Kind != host.Absent, err
}
