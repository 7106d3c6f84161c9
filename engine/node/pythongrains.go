package node

import (
	"context"
	"errors"

	"gosalt/internal/grains"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// newGrains returns the node's lazy grains: static ones over the formulas' _grains over detected ones.
func (n *Node) newGrains(ctx context.Context) *value.Dict {
	return grains.New(ctx, n.Env.Config, n.host, n.project.staticGrains, pythonGrains{ctx, n})
}

// pythonGrains implements grains.Custom. It starts Python only for a listing, for a grain that a grain module
// visibly sets, or for one that gosalt lacks and a module may set.
type pythonGrains struct {
	ctx  context.Context
	node *Node
}

func (g pythonGrains) Affects(name string, detected bool) bool {
	sources := g.node.project.States.custom
	return sources.SetsGrain(name) || !detected && sources.MaySetGrain(name)
}

// Grains runs the grain modules. A simulated node that may run no Python goes without.
func (g pythonGrains) Grains() *value.Dict {
	env := g.node.Env
	library := libraryOf(env)
	custom, err := library.runner.Grains(g.ctx, library.querying(env))
	if err != nil && !errors.Is(err, host.ErrDeferred) {
		env.Log.Error("the formulas' own grains are left out: " + err.Error())
	}
	return custom
}
