package lvm

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/disk"
)

// findPV also returns the name that the volume goes by.
func findPV(ctx context.Context, env *minion.Env, device host.Path) (string, *PV, error) {
	path, err := env.View().Resolve(device)
	if err != nil {
		return "", nil, err
	}
	found, err := PVs().Find(ctx, env, string(path))
	return string(path), found, err
}

// initialise notes that a device which is no physical volume becomes one.
func (c *Change) initialise(ctx context.Context, env *minion.Env, name host.Path, force bool) error {
	device, err := disk.Find(ctx, env, name)
	if err != nil {
		return err
	}
	if len(device.Holds) > 0 {
		c.Loses = append(c.Loses, fmt.Sprintf("%s on %s", device.Contents(), name))
	}
	c.pvs[string(device.Path)] = &PV{}
	c.devices[string(device.Path)] = &disk.Device{Holds: []string{"LVM2_member"}}
	return device.CheckBlank(force)
}

// PVOptions are those of a new physical volume.
type PVOptions struct {
	Override bool        `salt:"override" default:"true" doc:"Set to false to fail for a device that is a physical volume already."`
	Force    bool        `salt:"force" doc:"Destroy a file system or whatever else the device holds."`
	Extra    *value.Dict `salt:"kwargs,extra" doc:"Options of pvcreate, such as dataalignment or metadatasize."`
}

type PVCreate struct {
	Devices Devices `salt:"devices,required" doc:"The devices, as a list or with commas."`
	PVOptions
}

func (p PVCreate) Prepare(ctx context.Context, env *minion.Env) (*Change, error) {
	change := newChange("pvcreate")
	change.add(p.Force, "--yes")
	change.pass(p.Extra, "metadatasize dataalignment dataalignmentoffset pvmetadatacopies metadatacopies metadataignore "+
		"restorefile labelsector setphysicalvolumesize uuid", "norestorefile")
	for _, device := range p.Devices {
		_, old, err := findPV(ctx, env, device)
		switch {
		case err != nil:
			return nil, err
		case old != nil && !p.Override:
			return nil, fmt.Errorf("%s is a physical volume already", device)
		case old != nil:
			continue
		}
		if err := change.initialise(ctx, env, device, p.Force); err != nil {
			return nil, err
		}
		change.add(true, string(device))
	}
	if len(change.pvs) == 0 {
		return nil, nil
	}
	return change, nil
}

// Existing names physical volumes to change.
type Existing struct {
	Devices  Devices `salt:"devices,required" doc:"The devices, as a list or with commas."`
	Override bool    `salt:"override" default:"true" doc:"Set to false to fail for a device that is no physical volume."`
	Force    bool    `salt:"force" default:"true" doc:"Answer yes to LVM's questions."`
}

// prepare calls each for the devices that are physical volumes.
func (e Existing) prepare(
	ctx context.Context, env *minion.Env, verb string, each func(*Change, string, PV) error,
) (*Change, error) {
	change := newChange(verb)
	for _, device := range e.Devices {
		name, old, err := findPV(ctx, env, device)
		switch {
		case err != nil:
			return nil, err
		case old == nil && !e.Override:
			return nil, fmt.Errorf("%s is not a physical volume", device)
		case old == nil:
			continue
		}
		if err := each(change, name, *old); err != nil {
			return nil, err
		}
		change.add(true, string(device))
	}
	if len(change.arguments) == 1 {
		return nil, nil
	}
	change.add(e.Force, "--yes")
	return change, nil
}

type PVRemove struct{ Existing }

func (p PVRemove) Prepare(ctx context.Context, env *minion.Env) (*Change, error) {
	return p.prepare(ctx, env, "pvremove", func(change *Change, name string, old PV) error {
		if old.Group != "" {
			return fmt.Errorf("%s is part of the volume group %s", name, old.Group)
		}
		change.pvs[name] = nil
		change.devices[name] = &disk.Device{}
		return nil
	})
}

type pvResize struct{ Existing }

func (p pvResize) Prepare(ctx context.Context, env *minion.Env) (*Change, error) {
	return p.prepare(ctx, env, "pvresize", func(*Change, string, PV) error { return nil })
}
