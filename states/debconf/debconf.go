// Package debconf holds the states that answer the questions of Debian's packages.
package debconf

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/debconf"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Set]("debconf.set", "Answers a package's questions, ahead of its installation."),
		states.Define[SetFile]("debconf.set_file", "Loads the answers of a file in the format of debconf-set-selections."),
	}
}

type Set struct {
	Name string      `salt:"name,required" doc:"The package that asks."`
	Data *value.Dict `salt:"data,required" doc:"Maps each question to its type and value."`
}

func (s Set) Validate() error {
	_, err := s.selections()
	return err
}

func (Set) Records() record.Shape { return debconf.Answers().Shape() }

func (s Set) Owns() []host.Thing {
	var answers []host.Thing
	for question := range s.Data.All() {
		answers = append(answers, debconf.Answers().Thing(value.Text(question)))
	}
	return answers
}

func (Set) Seek(ctx context.Context, env *minion.Env, answer host.Thing) (bool, error) {
	found, err := debconf.Answers().Find(ctx, env, answer.Name)
	return found != nil, err
}

func (s Set) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	selections, err := s.selections()
	if err != nil {
		return states.Plan{}, err
	}
	return plan(ctx, env, selections)
}

func (s Set) selections() ([]debconf.Selection, error) {
	var selections []debconf.Selection
	for question, given := range s.Data.All() {
		selection, err := readAnswer(given)
		if err != nil {
			return nil, fmt.Errorf("data: %s: %w", value.Text(question), err)
		}
		selection.Owner = s.Name
		selection.Question = value.Text(question)
		if err := selection.Check(); err != nil {
			return nil, err
		}
		selections = append(selections, selection)
	}
	return selections, nil
}

func readAnswer(given value.Value) (selection debconf.Selection, err error) {
	answer, ok := given.(*value.Dict)
	if !ok || answer.Field("type") == nil || answer.Field("value") == nil {
		return selection, errors.New("expected a type and a value") // what was given may be a password
	}
	selection.Type = value.Text(answer.Field("type"))
	switch given := answer.Field("value"); {
	case selection.Type == "boolean", selection.Type == "seen":
		var truth bool
		err = args.Decode(&truth, given)
		selection.Value = fmt.Sprint(truth)
	case !value.IsNone(given):
		selection.Value, err = args.Text(given)
	}
	return selection, err
}

type SetFile struct {
	Name   string `salt:"name" doc:"Not used."`
	Source string `salt:"source,required" doc:"The URL or path of the file."`
	cp.Templating
}

func (SetFile) Minds(thing host.Thing) bool { return thing.Kind == debconf.Answers().Name }

func (s SetFile) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	selections, err := debconf.SetFile{Path: s.Source, Templating: s.Templating}.Selections(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	return plan(ctx, env, selections)
}

func plan(ctx context.Context, env *states.Env, selections []debconf.Selection) (states.Plan, error) {
	update, err := debconf.Prepare(ctx, env.Env, selections)
	if err != nil {
		return states.Plan{}, err
	}
	changes := update.Changes()
	if changes.Len() == 0 {
		return states.Unchanged("All specified answers are already set"), nil
	}
	return step.Plan("Debconf selections would have been set.", "Debconf selections were set.", changes, update.Load), nil
}
