// Package logrotate holds the state that sets one directive of logrotate.
package logrotate

import (
	"context"
	"fmt"

	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/logrotate"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Set]("logrotate.set", "Sets a global directive, or one in a log's block."),
	}
}

type Set struct {
	Name string `salt:"name" doc:"Only a label."`
	logrotate.Setting
}

func (s *Set) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	edit, err := s.Edit(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	wanted := value.Text(edit.New)
	if !edit.IsNeeded() {
		return states.Unchanged("%s already has value: %s", s.Subject(), wanted), nil
	}
	return step.Plan(
		fmt.Sprintf("%s will be set to value: %s", s.Subject(), wanted),
		fmt.Sprintf("%s was set to value: %s", s.Subject(), wanted),
		modules.OldAndNew(edit.Old, edit.New),
		step.Writing(edit.Save),
	), nil
}
