// Package goal plans a state that keeps one record present or absent. A state that is made of it has a
// preview, an offline run and an entry among what is left behind, with no code for them.
package goal

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

// Present is a record that must exist.
type Present[T any] struct {
	Kind record.Kind[T]
	Name string
	// Want returns the record as it is to be. old is nil if there is none yet.
	Want func(ctx context.Context, env *minion.Env, old *T) (T, error)
	// Put makes the record, or changes old into it.
	Put func(ctx context.Context, h host.Host, old *T, wanted T) error
}

func (p Present[T]) Thing() (thing host.Thing, present bool) { return p.Kind.Thing(p.Name), true }

func (p Present[T]) Records() record.Shape { return p.Kind.Shape() }

func (p Present[T]) Has(ctx context.Context, env *minion.Env, name string) (bool, error) {
	found, err := p.Kind.Find(ctx, env, name)
	return found != nil, err
}

// Plan reports a new record as {name: Present}, and a changed one by its properties, as Salt does.
func (p Present[T]) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	thing := p.Kind.Thing(p.Name)
	old, err := p.Kind.Find(ctx, env.Env, p.Name)
	if err != nil {
		return states.Plan{}, err
	}
	wanted, err := p.Want(ctx, env.Env, old)
	if err != nil {
		return states.Plan{}, err
	}
	act := func(ctx context.Context, h host.Host) error {
		p.Kind.Keep(ctx, env.Env, h, p.Name, &wanted)
		put := func(ctx context.Context, h host.Host) error { return p.Put(ctx, h, old, wanted) }
		return p.Kind.Become(ctx, h, map[string]*T{p.Name: &wanted}, put)
	}
	if old == nil {
		return plan(thing, "created", step.Change(p.Name, "Present"), act), nil
	}
	changes, err := differences(*old, wanted)
	if err != nil {
		return states.Plan{}, err
	}
	if changes.Len() == 0 {
		return states.Unchanged("The %s is already present", thing), nil
	}
	return plan(thing, "updated", changes, act), nil
}

// Absent is a record that must not exist.
type Absent[T any] struct {
	Kind   record.Kind[T]
	Name   string
	Delete func(context.Context, host.Host) error
}

func (a Absent[T]) Thing() (thing host.Thing, present bool) { return a.Kind.Thing(a.Name), false }

func (a Absent[T]) Records() record.Shape { return a.Kind.Shape() }

func (a Absent[T]) Has(ctx context.Context, env *minion.Env, name string) (bool, error) {
	return Present[T]{Kind: a.Kind}.Has(ctx, env, name)
}

// Plan reports a removal as {name: Absent}, as Salt does.
func (a Absent[T]) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	thing := a.Kind.Thing(a.Name)
	exists, err := a.Has(ctx, env.Env, a.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if !exists {
		return states.Unchanged("The %s is already absent", thing), nil
	}
	return plan(thing, "removed", step.Change(a.Name, "Absent"), func(ctx context.Context, h host.Host) error {
		a.Kind.Keep(ctx, env.Env, h, a.Name, nil)
		return a.Kind.Become(ctx, h, map[string]*T{a.Name: nil}, a.Delete)
	}), nil
}

func plan(thing host.Thing, done string, changes *value.Dict, act step.Action) states.Plan {
	return step.Plan(fmt.Sprintf("The %s would be %s", thing, done), fmt.Sprintf("The %s was %s", thing, done), changes, act)
}

// differences maps each property that differs to its old and its new value.
func differences[T any](old, wanted T) (*value.Dict, error) {
	before, err := properties(old)
	if err != nil {
		return nil, err
	}
	after, err := properties(wanted)
	if err != nil {
		return nil, err
	}
	names := slices.AppendSeq(slices.Collect(before.Names()), after.Names())
	changes := value.NewDict()
	for _, name := range names {
		from, to := value.OrNone(before.Field(name)), value.OrNone(after.Field(name))
		if value.Equal(from, to) {
			continue
		}
		if secret.IsSecretKey(name) {
			from = masked(from)
			to = masked(to)
		}
		changes.With(name, modules.OldAndNew(from, to))
	}
	return changes, nil
}

// masked hides a password's hash too, which is as good as the password to one who can guess at leisure.
func masked(property value.Value) value.Value {
	if text, _ := property.(value.Str); text != "" {
		return value.Str(secret.Mask)
	}
	return property
}

func properties[T any](of T) (*value.Dict, error) {
	text, err := json.Marshal(of)
	if err != nil {
		return nil, err
	}
	data, err := pyjson.Load(&diag.Source{Text: string(text)})
	if fields, ok := data.(*value.Dict); ok {
		return fields, nil
	}
	return value.NewDict().With("value", data), err
}
