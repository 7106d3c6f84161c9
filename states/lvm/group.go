package lvm

import (
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/lvm"
	"gosalt/states"
)

type VGPresent struct {
	Name lvm.Name `salt:"name,required" doc:"The volume group."`
	lvm.VGOptions
}

func (VGPresent) Records() record.Shape { return lvm.VGs().Shape() }

func (v VGPresent) Owns() []host.Thing { return []host.Thing{lvm.VGs().Thing(string(v.Name))} }

func (VGPresent) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	found, err := lvm.VGs().Find(ctx, env, thing.Name)
	return found != nil, err
}

func (v VGPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	thing := v.Owns()[0]
	exists, err := v.Seek(ctx, env.Env, thing)
	if err != nil {
		return states.Plan{}, err
	}
	if !exists {
		return converge(ctx, env, lvm.VGCreate(v), thing, "created")
	}
	change, err := lvm.VGExtend{Name: v.Name, Members: v.Members}.Prepare(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	changes := value.NewDict()
	if change != nil {
		for _, device := range change.Joined() {
			changes.With(device, value.Str("added to "+v.Name))
		}
	}
	return plan(change, thing, "extended", changes), nil
}

type VGAbsent struct {
	Name lvm.Name `salt:"name,required" doc:"The volume group."`
}

func (v VGAbsent) Removes(thing host.Thing) bool {
	inside := thing.Kind == lvm.LVs().Name && strings.HasPrefix(thing.Name, string(v.Name)+"/")
	return inside || thing == lvm.VGs().Thing(string(v.Name))
}

func (v VGAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return converge(ctx, env, lvm.VGRemove{Name: v.Name, Force: true}, lvm.VGs().Thing(string(v.Name)), "removed")
}
