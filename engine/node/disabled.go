package node

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

func (c caller) Has(name string) bool {
	return !c.node.Env.Config.FunctionDisabled(name) && c.Functions.Has(name)
}

func (c caller) Missing(name string) error {
	if c.node.Env.Config.FunctionDisabled(name) {
		return fmt.Errorf("the settings disable the module of %s", name)
	}
	return c.Functions.Missing(name)
}

func (c caller) Call(ctx context.Context, env *minion.Env, h host.Host, name string, arguments value.Args) (value.Value, error) {
	if env.Config.FunctionDisabled(name) {
		return nil, c.Missing(name)
	}
	return c.Functions.Call(ctx, env, h, name, arguments)
}
