package lvm

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
	"gosalt/modules/lvm"
	"gosalt/states"
)

type PVPresent struct {
	Name host.Path `salt:"name,required" doc:"The device."`
	lvm.PVOptions
}

func (PVPresent) Records() record.Shape { return lvm.PVs().Shape() }

func (p PVPresent) Owns() []host.Thing { return []host.Thing{lvm.PVs().Thing(string(p.Name))} }

func (PVPresent) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	path, err := env.View().Resolve(host.Path(thing.Name))
	if err != nil {
		return false, err
	}
	found, err := lvm.PVs().Find(ctx, env, string(path))
	return found != nil, err
}

func (p PVPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	p.Override = true
	return converge(ctx, env, lvm.PVCreate{Devices: lvm.Devices{p.Name}, PVOptions: p.PVOptions}, p.Owns()[0], "created")
}

type PVAbsent struct {
	Name host.Path `salt:"name,required" doc:"The device."`
}

func (p PVAbsent) Removes(thing host.Thing) bool { return thing == lvm.PVs().Thing(string(p.Name)) }

func (p PVAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	removal := lvm.PVRemove{Existing: lvm.Existing{Devices: lvm.Devices{p.Name}, Override: true}}
	return converge(ctx, env, removal, lvm.PVs().Thing(string(p.Name)), "removed")
}
