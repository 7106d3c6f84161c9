// Package debconf holds the states that answer the questions of Debian's packages.
package debconf

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/debconf"
	"gosalt/states"
)

// States lists the family.
func States() []states.Definition {
	return []states.Definition{
		states.Define[Set]("debconf.set", "Answers a package's questions, ahead of its installation."),
		states.Define[SetFile]("debconf.set_file", "Loads the answers of a file in the format of debconf-set-selections."),
	}
}

// Set is debconf.set.
type Set struct {
	Name string      `salt:"name,required" doc:"The package that asks."`
	Data *value.Dict `salt:"data,required" doc:"Maps each question to its type and value."`
}

func (s Set) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	var selections []debconf.Selection
	for question, given := range s.Data.All() {
		selection, err := readAnswer(given)
		if err != nil {
			return states.Plan{}, fmt.Errorf("data: %s: %w", value.Text(question), err)
		}
		selection.Owner, selection.Question = s.Name, value.Text(question)
		selections = append(selections, selection)
	}
	return plan(env, selections)
}

func readAnswer(given value.Value) (selection debconf.Selection, err error) {
	answer, ok := given.(*value.Dict)
	if !ok || answer.Field("type") == nil || answer.Field("value") == nil {
		return selection, args.Mismatch("a type and a value", given)
	}
	selection.Type = value.Text(answer.Field("type"))
	switch given := answer.Field("value"); {
	case selection.Type == "boolean":
		var truth bool
		err = args.Decode(&truth, given)
		selection.Value = fmt.Sprint(truth)
	case !value.IsNone(given):
		selection.Value, err = args.Text(given)
	}
	return selection, err
}

// SetFile is debconf.set_file.
type SetFile struct {
	Name   string `salt:"name" doc:"Not used."`
	Source string `salt:"source,required" doc:"The URL or path of the file."`
	cp.Templating
}

func (s SetFile) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	selections, err := debconf.SetFile{Path: s.Source, Templating: s.Templating}.Selections(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	return plan(env, selections)
}

// plan loads the selections that debconf does not have yet.
func plan(env *states.Env, selections []debconf.Selection) (states.Plan, error) {
	answers, err := debconf.Read(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if !slices.ContainsFunc(selections, func(s debconf.Selection) bool { return !answers.Has(s) }) {
		return states.Unchanged("All specified answers are already set"), nil
	}
	changes := value.NewDict()
	for _, selection := range selections {
		if err := selection.Check(); err != nil {
			return states.Plan{}, err
		}
		if !answers.Has(selection) {
			if selection.Type == "password" {
				selection.Value = "(password hidden)"
			}
			changes.With(selection.Question, value.Str(selection.Value))
		}
	}
	return states.Plan{
		Preview: states.Report{Comment: "Debconf selections would have been set.", Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			if err := debconf.Load(ctx, h, selections); err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: "Debconf selections were set.", Changes: changes}, nil
		},
	}, nil
}
