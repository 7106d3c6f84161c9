// Package apache enables and disables the modules of Debian's Apache.
package apache

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[disableCall]("apache.a2dismod", "Disables a module."),
		modules.Define[enableCall]("apache.a2enmod", "Enables a module, and those that it depends on."),
		modules.Define[checkCall]("apache.check_mod_enabled", "Tells whether a module is enabled."),
	}
}

type named struct {
	Module Name `salt:"mod,required" doc:"The module, such as rewrite."`
}

func (n named) report(action string) value.Value {
	return value.NewDict().
		With("Name", value.Str("Apache2 "+action+" Mod")).
		With("Mod", value.Str(n.Module)).
		With("Status", value.Str(fmt.Sprintf("Mod %s %sd", n.Module, strings.ToLower(action))))
}

type checkCall struct{ named }

func (c checkCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	found, err := Modules().Find(ctx, env, string(c.Module))
	if err != nil {
		return nil, err
	}
	return value.Bool(found != nil), nil
}

type enableCall struct{ named }

func (c enableCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if err := c.Module.Enable(ctx, h); err != nil {
		return nil, err
	}
	return c.report("Enable"), nil
}

type disableCall struct{ named }

func (c disableCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if err := c.Module.CheckUnneeded(ctx, env); err != nil {
		return nil, err
	}
	if err := Modules().Become(ctx, h, map[string]*struct{}{string(c.Module): nil}, c.Module.Disable); err != nil {
		return nil, err
	}
	return c.report("Disable"), nil
}
