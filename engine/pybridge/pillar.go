package pybridge

import (
	"context"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/minion/python"
	"gosalt/internal/value"
)

// Pillars runs the external pillars that are written in Python.
type Pillars struct{}

// Defines reports whether the tree has one of that name in _pillar.
func (Pillars) Defines(env *minion.Env, name string) bool {
	return libraryOf(env).runner.Sources.MayDefine(python.Pillars, name+".ext_pillar")
}

// Read runs the tree's own, or else one of Salt or an extension.
func (p Pillars) Read(ctx context.Context, env *minion.Env, name string, given value.Value) (value.Value, error) {
	library := libraryOf(env)
	if p.Defines(env, name) {
		return library.runner.ExtPillar(ctx, library.querying(env), name, given)
	}
	offer, offered := library.offer(python.Pillars, name+".ext_pillar")
	if !offered {
		lack := diag.Errorf(diag.Pos{}, "it is %w, and no file root has _pillar/%s.py", args.ErrUnsupported, name)
		return nil, library.withWayOut(lack)
	}
	library.announce(env, "the external pillar "+name, offer)
	return library.borrowed.ExtPillar(ctx, library.borrowing(env, nil), name, given)
}
