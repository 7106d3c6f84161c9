package lvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/minion"
	"gosalt/internal/value"
)

const defaultExtent = 4 << 20

func (v VG) extent() int64 { return cmp.Or(v.ExtentSize, defaultExtent) }

// Members are the devices of a group.
type Members struct {
	Devices Devices `salt:"devices" doc:"Its devices, as a list or with commas. A blank one becomes a physical volume."`
	Force   bool    `salt:"force" doc:"Destroy a file system or whatever else such a device holds."`
}

// join adds the devices that are not in the group yet.
func (m Members) join(ctx context.Context, env *minion.Env, change *Change, group Name) error {
	change.add(m.Force, "--yes")
	change.add(true, string(group))
	for _, device := range m.Devices {
		name, old, err := findPV(ctx, env, device)
		switch {
		case err != nil:
		case change.pvs[name] != nil, old != nil && old.Group == string(group):
			continue
		case old == nil:
			err = change.initialise(ctx, env, device, m.Force)
		case old.Group != "":
			err = fmt.Errorf("%s is part of the volume group %s", device, old.Group)
		}
		if err != nil {
			return err
		}
		change.pvs[name] = &PV{Group: string(group)}
		change.add(true, string(device))
	}
	return nil
}

// Joined lists the devices that a change puts into a group.
func (c *Change) Joined() []string { return slices.Sorted(maps.Keys(c.pvs)) }

// VGOptions are those of a new group.
type VGOptions struct {
	Members
	Extra *value.Dict `salt:"kwargs,extra" doc:"Options of vgcreate, such as physicalextentsize or addtag."`
}

type VGCreate struct {
	Name Name `salt:"vgname,required" doc:"The volume group."`
	VGOptions
}

func (v VGCreate) Prepare(ctx context.Context, env *minion.Env) (*Change, error) {
	if len(v.Devices) == 0 {
		return nil, errors.New("a new volume group needs devices")
	}
	change := newChange("vgcreate")
	change.pass(v.Extra, "addtag alloc autobackup clustered maxlogicalvolumes maxphysicalvolumes metadatatype "+
		"vgmetadatacopies metadatacopies physicalextentsize zero", "")
	var extent Size
	if given := v.Extra.Field("physicalextentsize"); given != nil {
		if err := extent.DecodeArg(given); err != nil {
			return nil, fmt.Errorf("physicalextentsize: %w", err)
		}
	}
	change.vgs[string(v.Name)] = &VG{ExtentSize: int64(extent)}
	return change, v.join(ctx, env, change, v.Name)
}

type VGExtend struct {
	Name Name `salt:"vgname,required" doc:"The volume group."`
	Members
}

func (v VGExtend) Prepare(ctx context.Context, env *minion.Env) (*Change, error) {
	group, err := VGs().Need(ctx, env, string(v.Name))
	if err != nil {
		return nil, err
	}
	change := newChange("vgextend")
	change.vgs[string(v.Name)] = &VG{ExtentSize: group.ExtentSize}
	if err := v.join(ctx, env, change, v.Name); err != nil || len(change.pvs) == 0 {
		return nil, err
	}
	return change, nil
}

type VGRemove struct {
	Name  Name `salt:"vgname,required" doc:"The volume group."`
	Force bool `salt:"force" default:"true" doc:"Set to false to refuse a group that has logical volumes."`
}

func (v VGRemove) Prepare(ctx context.Context, env *minion.Env) (*Change, error) {
	group, err := VGs().Find(ctx, env, string(v.Name))
	if group == nil {
		return nil, err
	}
	change := newChange("vgremove", string(v.Name))
	change.add(v.Force, "--yes")
	change.vgs[string(v.Name)] = nil
	volumes, err := LVs().All(ctx, env)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(volumes)) {
		if strings.HasPrefix(name, string(v.Name)+"/") {
			change.lose(name)
		}
	}
	if len(change.Loses) > 0 && !v.Force {
		return nil, fmt.Errorf("the volume group %s still has %s", v.Name, strings.Join(change.Loses, ", "))
	}
	members, err := PVs().All(ctx, env)
	for name, member := range members {
		if member.Group == string(v.Name) {
			change.pvs[name] = &PV{}
		}
	}
	return change, err
}
