package project

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gosalt/engine/node"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
	"gosalt/modules"
)

func pillarFunctions() []modules.Definition {
	return []modules.Definition{
		modules.Define[onDemand]("pillar.ext", "Returns the pillar as it would be with one more external pillar."),
	}
}

type onDemand struct {
	External value.Value `salt:"external,required" doc:"An item of ext_pillar, or its YAML. The setting on_demand_ext_pillar must list its name."`
	Override *value.Dict `salt:"pillar" doc:"Values to merge over the pillar."`
	_        args.Inert  `salt:"unmask"`
}

func (o *onDemand) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	item, isMapping := o.External.(*value.Dict)
	if !isMapping {
		var err error
		if item, err = config.ParseMapping(&diag.Source{Name: "external", Text: value.Text(o.External)}); err != nil {
			return nil, err
		}
	}
	for name := range item.Names() {
		if !slices.Contains(env.Config.OnDemandExtPillar, name) {
			return nil, fmt.Errorf("the setting on_demand_ext_pillar does not list %s", name)
		}
	}
	sources := *node.Within(env, func(*config.Config) {}).Site.Pillar
	if sources.Given != nil {
		return nil, errors.New("with --on a node is given its pillar, and cannot read the sources")
	}
	if err := sources.Add(item); err != nil {
		return nil, err
	}
	return minion.Nested(ctx, func(ctx context.Context) (value.Value, error) {
		loaded, err := sources.Load(ctx, env, o.Override)
		return loaded.Data, err
	})
}
