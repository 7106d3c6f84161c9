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
	filler := &grainFiller{ctx: ctx, node: n, own: grains.New(ctx, n.Env.Config, n.host, n.project.staticGrains, nil), given: map[string]bool{}}
	filler.all = value.NewLazyDict(filler)
	return filler.all
}

// grainFiller implements value.Filler. It starts Python only for a listing, for a grain that a grain module
// visibly sets, or for one that gosalt lacks and a module may set.
type grainFiller struct {
	ctx      context.Context
	node     *Node
	own, all *value.Dict
	// given keeps a grain that was deleted from coming back.
	given       map[string]bool
	ran, listed bool
}

func (f *grainFiller) isStatic(name string) bool {
	return name == "id" || f.node.project.staticGrains.Field(name) != nil
}

func (f *grainFiller) Fill(name string) []value.Entry {
	entry := f.own.Entry(value.Str(name))
	sources := f.node.project.States.custom
	if !f.isStatic(name) && (sources.SetsGrain(name) || entry.Value == nil && sources.MaySetGrain(name)) {
		f.addCustom()
	}
	return f.fresh(entry)
}

func (f *grainFiller) FillAll() []value.Entry {
	if f.listed {
		return nil
	}
	f.addCustom()
	f.listed = true
	return f.fresh(f.own.Entries()...)
}

func (f *grainFiller) fresh(entries ...value.Entry) (fresh []value.Entry) {
	for _, entry := range entries {
		if name := value.Text(entry.Key); entry.Value != nil && !f.given[name] {
			f.given[name], fresh = true, append(fresh, entry)
		}
	}
	return fresh
}

// addCustom runs the grain modules once. A simulated node that may run no Python goes without.
func (f *grainFiller) addCustom() {
	if f.ran {
		return
	}
	f.ran = true
	env := f.node.Env
	library := libraryOf(env)
	custom, err := library.runner.Grains(f.ctx, library.querying(env))
	if err != nil && !errors.Is(err, host.ErrDeferred) {
		env.Log.Error("the formulas' own grains are left out: " + err.Error())
	}
	for _, entry := range custom.Entries() {
		if name := value.Text(entry.Key); !f.isStatic(name) {
			f.given[name] = true
			f.all.Put(entry)
		}
	}
}
