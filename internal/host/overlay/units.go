package overlay

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"gosalt/internal/host"
)

// units is the part of Overlay that deals with units. A mask is a link, so the overlay's files hold it.
type units struct {
	machine *Overlay

	unitsMutex sync.Mutex
	// controlled holds the units that were started, stopped, enabled or disabled.
	controlled map[host.UnitName]host.Unit
}

func newUnits(machine *Overlay) *units {
	return &units{machine: machine, controlled: map[host.UnitName]host.Unit{}}
}

func (u *units) ExpectUnit(name host.UnitName) { u.machine.base.ExpectUnit(name) }

func (u *units) Unit(ctx context.Context, name host.UnitName) (host.Unit, error) {
	u.unitsMutex.Lock()
	unit, controlled := u.controlled[name]
	u.unitsMutex.Unlock()
	if !controlled {
		var err error
		if unit, err = u.machine.base.Unit(ctx, name); err != nil {
			return unit, err
		}
	}
	if u.machine.writes.Load() > 0 {
		unit = u.afterWrites(name, unit)
	}
	unit.Unsure = !unit.Exists && name.Valid() && (unit.Unsure || len(u.machine.Unforeseen()) > 0)
	return unit, nil
}

// afterWrites corrects a unit for the unit files that the overlay has written or removed.
func (u *units) afterWrites(name host.UnitName, unit host.Unit) host.Unit {
	now := host.UnitOnDisk(u.machine, name)
	switch {
	case now.Exists && !unit.Exists:
		return now
	case now.Exists:
		unit.Masked, unit.File = now.Masked, now.File
	case unit.File != "":
		if _, err := u.machine.Lstat(unit.File); err != nil {
			return host.Unit{Exists: unit.Active, Active: unit.Active}
		}
	}
	return unit
}

func (u *units) UnitNames(ctx context.Context) ([]host.UnitName, error) {
	names, err := u.machine.base.UnitNames(ctx)
	u.unitsMutex.Lock()
	defer u.unitsMutex.Unlock()
	names = slices.AppendSeq(slices.Concat(names, host.UnitFiles(u.machine)), maps.Keys(u.controlled))
	slices.Sort(names)
	return slices.Compact(names), err
}

// A unit that may exist is taken to exist from then on.
func (u *units) ControlUnit(ctx context.Context, name host.UnitName, action host.UnitAction, options host.UnitOptions) error {
	if name.Valid() && (action == host.Mask || action == host.Unmask) {
		return u.setMask(name.MaskLink(options.Runtime), action == host.Mask)
	}
	unit, err := u.Unit(ctx, name)
	switch {
	case err != nil:
		return err
	case !unit.Exists && !unit.Unsure:
		return host.Missing("unit %s not found", name)
	case unit.Masked && action != host.Stop && action != host.Disable:
		return fmt.Errorf("unit %s is masked", name)
	}
	unit.Exists, unit.Unsure = true, false
	switch {
	case action == host.Start || action == host.Restart || action == host.Stop:
		unit.Active, unit.Changing = action != host.Stop, false
	case action == host.Enable && unit.Boot != host.Static:
		unit.Boot = host.Enabled
	case action == host.Disable && unit.Boot != host.Static:
		unit.Boot = host.Disabled
	}
	u.unitsMutex.Lock()
	defer u.unitsMutex.Unlock()
	u.controlled[name] = unit
	return nil
}

func (u *units) setMask(link host.Path, masked bool) error {
	info, err := host.OrAbsent(u.machine.Lstat(link))
	switch {
	case err != nil || masked == (info.Target == "/dev/null"):
		return err
	case !masked:
		return u.machine.Remove(link)
	case info.Kind != host.Absent:
		return fmt.Errorf("cannot mask the unit: %s already exists", link)
	}
	if err := host.MakeDirs(u.machine, link.Dir(), host.Attrs{}); err != nil {
		return err
	}
	return u.machine.PutSymlink(link, "/dev/null", host.Attrs{})
}

// The overlay's units always follow its files.
func (*units) ReloadUnits(context.Context) error { return nil }
