// Package grains is the states that keep static grains in the grains file.
package grains

import (
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/grains"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Exists]("grains.exists", "Fails unless a grain is set."),
		states.Define[Present]("grains.present", "Keeps a grain at a value."),
		states.Define[Absent]("grains.absent", "Keeps a grain at None, or removes it."),
		states.Define[ListPresent]("grains.list_present", "Keeps items in a grain that is a list, which it creates if need be."),
		states.Define[ListAbsent]("grains.list_absent", "Keeps items out of a grain that is a list."),
		states.Define[Append]("grains.append", "Keeps an item in a grain that must exist already."),
	}
}

// Key names a grain.
type Key struct {
	Name      string `salt:"name,required" doc:"The grain, or a path into it."`
	Delimiter string `salt:"delimiter" default:":" doc:"What separates the keys of the path."`
}

func (k Key) place(env *states.Env) grains.Place {
	return grains.Place{Grains: env.Grains, Path: k.Name, Delimiter: k.Delimiter}
}

// path is the name as Salt reports it.
func (k Key) path() string { return strings.ReplaceAll(k.Name, k.Delimiter, ":") }

// storing returns the plan of a change, unless that was refused.
func storing(env *states.Env, change grains.Change, refusal error, preview, done states.Report) (states.Plan, error) {
	if refusal != nil {
		return states.Plan{}, refusal
	}
	return states.Plan{Preview: preview, Apply: func(_ context.Context, h host.Host) (states.Report, error) {
		if err := grains.Store(env.Env, h, change); err != nil {
			return states.Report{}, err
		}
		return done, nil
	}}, nil
}

func report(comment, key string, change value.Value) states.Report {
	return states.Report{Comment: comment, Changes: value.NewDict().With(key, change)}
}
