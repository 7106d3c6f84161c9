// Package lvm drives the logical volume manager. Nothing that holds data is overwritten or cut short without force.
package lvm

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	questions := modules.Telling(modules.Answers, []modules.Definition{
		modules.Define[versionCall]("lvm.version", "Returns LVM's version."),
		modules.Define[fullVersionCall]("lvm.fullversion", "Returns the versions of LVM, its library and the driver."),
		modules.Define[pvDisplay]("lvm.pvdisplay", "Describes one physical volume, or all."),
		modules.Define[vgDisplay]("lvm.vgdisplay", "Describes one volume group, or all."),
		modules.Define[lvDisplay]("lvm.lvdisplay", "Describes one logical volume, or all."),
	})
	return slices.Concat(questions, []modules.Definition{
		modules.Define[PVCreate]("lvm.pvcreate", "Makes devices physical volumes."),
		modules.Define[PVRemove]("lvm.pvremove", "Makes physical volumes that are in no group plain devices again."),
		modules.Define[pvResize]("lvm.pvresize", "Fits physical volumes to the size of their devices."),
		modules.Define[VGCreate]("lvm.vgcreate", "Makes a volume group."),
		modules.Define[VGExtend]("lvm.vgextend", "Adds devices to a volume group."),
		modules.Define[VGRemove]("lvm.vgremove", "Removes a volume group with its logical volumes."),
		modules.Define[LVCreate]("lvm.lvcreate", "Makes a logical volume."),
		modules.Define[LVRemove]("lvm.lvremove", "Removes a logical volume."),
		modules.Define[lvResize]("lvm.lvresize", "Changes the size of a logical volume."),
		modules.Define[lvExtend]("lvm.lvextend", "Enlarges a logical volume."),
	})
}

// call makes a change, and returns LVM's words in the shape that Salt's function of that kind has.
func call(ctx context.Context, env *minion.Env, h host.Host, changer Changer) (value.Value, error) {
	change, err := changer.Prepare(ctx, env.On(h))
	if err != nil {
		return nil, err
	}
	if change == nil {
		return value.Bool(true), nil
	}
	output, err := change.Make(ctx, h)
	switch verb := change.arguments[0]; {
	case err != nil:
		return nil, err
	case strings.HasPrefix(verb, "pv"):
		return value.Bool(true), nil
	case strings.HasSuffix(verb, "remove"):
		return value.Str(output), nil
	default:
		return value.NewDict().With("Output from "+verb, value.Str(output)), nil
	}
}

func (p PVCreate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return call(ctx, env, h, p)
}

func (p PVRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return call(ctx, env, h, p)
}

func (p pvResize) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return call(ctx, env, h, p)
}

func (v VGCreate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return call(ctx, env, h, v)
}

func (v VGExtend) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return call(ctx, env, h, v)
}

func (v VGRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return call(ctx, env, h, v)
}

func (l LVCreate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return call(ctx, env, h, l)
}

func (l LVRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return call(ctx, env, h, l)
}

func (l lvResize) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return call(ctx, env, h, l)
}

func (l lvExtend) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return call(ctx, env, h, l)
}
