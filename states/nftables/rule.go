package nftables

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/modules/nftables"
	"gosalt/states"
)

type Append struct {
	Name string `salt:"name,required" doc:"Any name."`
	nftables.Of
	Scope
	Position int `salt:"position" doc:"A rule's handle. For insert, the rule to go before, by default the first; for delete without a rule, the one to remove."`
	nftables.Spec
	Others *value.Dict `salt:"kwargs,extra" doc:"Any other option is refused, since the rule would match more without it."`

	rule string
}

func (a *Append) build() (err error) {
	if others := a.Others.Entries(); len(others) > 0 {
		name := value.Text(others[0].Key)
		return diag.Errorf(others[0].Pos, "a rule has no option %s, and without it would match too much", name)
	}
	if a.Position < 0 {
		return fmt.Errorf("position: %d is not a handle", a.Position)
	}
	a.rule, err = a.Build(a.Family)
	return err
}

func (a *Append) Validate() error {
	if err := a.build(); err != nil || a.rule != "" {
		return err
	}
	return errors.New("it needs the parts of a rule, such as jump")
}

func (a Append) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return a.plan(ctx, env, a.At(a.In), func(edit *nftables.Edit) error { return edit.Add(ctx, a.rule, nftables.Last) })
}

type Insert struct{ Append }

func (i Insert) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return i.plan(ctx, env, i.At(i.In), func(edit *nftables.Edit) error { return edit.Add(ctx, i.rule, i.Position) })
}

type Delete struct{ Append }

func (d *Delete) Validate() error {
	if err := d.build(); err != nil || d.rule != "" || d.Position > 0 {
		return err
	}
	return errors.New("it needs the parts of a rule, or a position")
}

func (d Delete) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return d.plan(ctx, env, d.At(d.In), func(edit *nftables.Edit) error { return edit.Delete(ctx, d.rule, d.Position) })
}
