package pybridge

import (
	"errors"

	"gosalt/internal/host"
	"gosalt/internal/minion/grains"
	"gosalt/internal/value"
)

// CustomGrains returns the formulas' _grains.
func (l *Functions) CustomGrains() grains.Custom { return pythonGrains{l} }

// pythonGrains starts Python only for a listing, for a grain that a grain module
// visibly sets, or for one that gosalt lacks and a module may set.
type pythonGrains struct{ library *Functions }

func (g pythonGrains) Affects(name string, detected bool) bool {
	sources := g.library.runner.Sources
	return sources.SetsGrain(name) || !detected && sources.MaySetGrain(name)
}

// Grains runs the grain modules. A simulated node that may run no Python goes without.
func (g pythonGrains) Grains() *value.Dict {
	env := g.library.env()
	custom, err := g.library.runner.Grains(g.library.ctx, g.library.querying(env))
	if err != nil && !errors.Is(err, host.ErrDeferred) {
		env.Log.Error("the formulas' own grains are left out: " + err.Error())
	}
	return custom
}
