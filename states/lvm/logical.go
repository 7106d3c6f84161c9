package lvm

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/kit/record"
	"gosalt/modules/lvm"
	"gosalt/states"
)

type LVPresent struct {
	Name lvm.Name `salt:"name,required" doc:"The logical volume."`
	lvm.Volume
	ResizeFS bool `salt:"resizefs" doc:"Resize its file system with it. A volume that has one shrinks only so."`
}

func (l LVPresent) creation() lvm.LVCreate {
	creation := lvm.LVCreate{Name: l.Name, Volume: l.Volume}
	if l.Snapshot != "" { // the state is named after the origin
		creation.Name = lvm.Name(l.Snapshot)
		creation.Snapshot = string(l.Name)
	}
	return creation
}

func (LVPresent) Records() record.Shape { return lvm.LVs().Shape() }

func (l LVPresent) Owns() []host.Thing {
	return []host.Thing{lvm.LVs().Thing(l.Place.Of(l.creation().Name))}
}

func (LVPresent) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	found, err := lvm.LVs().Find(ctx, env, thing.Name)
	return found != nil, err
}

func (l LVPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	thing := l.Owns()[0]
	old, err := lvm.LVs().Find(ctx, env.Env, thing.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if old == nil {
		return converge(ctx, env, l.creation(), thing, "created")
	}
	change, size, err := l.creation().Resize(ctx, env.Env, *old, l.ResizeFS)
	if err != nil {
		return states.Plan{}, err
	}
	sizes := modules.OldAndNew(value.Str(lvm.Size(old.Size).String()), value.Str(size.String()))
	return plan(change, thing, "resized", value.NewDict().With("resized", sizes)), nil
}

type LVAbsent struct {
	Name  lvm.Name  `salt:"name,required" doc:"The logical volume."`
	Place lvm.Place `salt:"vgname,required" doc:"Its volume group."`
}

func (l LVAbsent) Removes(thing host.Thing) bool { return thing == lvm.LVs().Thing(l.Place.Of(l.Name)) }

func (l LVAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	removal := lvm.LVRemove{Name: l.Name, Place: l.Place, Force: true}
	return converge(ctx, env, removal, lvm.LVs().Thing(l.Place.Of(l.Name)), "removed")
}
