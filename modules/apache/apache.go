// Package apache enables and disables Apache's modules, sites and pieces of configuration, and asks its server.
package apache

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return slices.Concat(Module.functions(), Site.functions(), Conf.functions(), serverFunctions())
}

func (p Part) functions() []modules.Definition {
	define := func(name, doc string, act action) modules.Definition {
		return modules.Definition{
			Name: fmt.Sprintf(name, p),
			Doc:  fmt.Sprintf(doc, p.Noun()),
			New:  func() modules.Function { return &partCall{part: p, act: act} },
		}
	}
	return []modules.Definition{
		define("apache.a2dis%s", "Disables a %s.", p.callDisable),
		define("apache.a2en%s", "Enables a %s.", p.callEnable),
		define("apache.check_%s_enabled", "Tells whether a %s is enabled.", p.callCheck),
	}
}

type action func(context.Context, *minion.Env, host.Host, Name) (value.Value, error)

type partCall struct {
	Name Name `salt:"name|mod|site|conf,required" doc:"Its name, such as rewrite or 000-default."`

	part Part
	act  action
}

func (c partCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	name, err := c.part.Actual(ctx, env, c.Name)
	if err != nil {
		return nil, err
	}
	return c.act(ctx, env, h, name)
}

func (p Part) callCheck(ctx context.Context, env *minion.Env, _ host.Host, name Name) (value.Value, error) {
	found, err := p.Enabled().Find(ctx, env, string(name))
	if err != nil {
		return nil, err
	}
	return value.Bool(found != nil), nil
}

func (p Part) callEnable(ctx context.Context, _ *minion.Env, h host.Host, name Name) (value.Value, error) {
	if err := p.Enable(ctx, h, name); err != nil {
		return nil, err
	}
	return p.report("Enable", name), nil
}

func (p Part) callDisable(ctx context.Context, env *minion.Env, h host.Host, name Name) (value.Value, error) {
	if err := p.CheckDisabling(ctx, env, name); err != nil {
		return nil, err
	}
	if err := p.Disable(ctx, h, name); err != nil {
		return nil, err
	}
	return p.report("Disable", name), nil
}

func (p Part) report(verb string, name Name) value.Value {
	title := strings.ToUpper(string(p[:1])) + string(p[1:])
	return value.NewDict().
		With("Name", value.Str("Apache2 "+verb+" "+title)).
		With(title, value.Str(name)).
		With("Status", value.Str(fmt.Sprintf("%s %s %sd", title, name, strings.ToLower(verb))))
}
