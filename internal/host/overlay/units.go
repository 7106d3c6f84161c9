package overlay

import (
	"cmp"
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
	controlled map[host.UnitName]controlledUnit
	// described holds what the files say of each unit, since one state asks many times.
	described map[unitVersion]host.Unit
}

// unitVersion is a unit's files after so many writes.
type unitVersion struct {
	name   host.UnitName
	writes uint64
}

type controlledUnit struct {
	host.Unit
	// filesSay is what its files said of its start at boot by then. The overlay makes no links to enable a unit.
	filesSay host.Boot
}

func newUnits(machine *Overlay) *units {
	return &units{machine: machine, controlled: map[host.UnitName]controlledUnit{}, described: map[unitVersion]host.Unit{}}
}

func (u *units) onDisk(name host.UnitName) host.Unit {
	return u.describe(u.machine, unitVersion{name, u.machine.writes.Load()})
}

func (u *units) describe(files host.FileView, version unitVersion) host.Unit {
	u.unitsMutex.Lock()
	defer u.unitsMutex.Unlock()
	unit, known := u.described[version]
	if !known {
		unit = host.UnitOnDisk(files, version.name)
		u.described[version] = unit
	}
	return unit
}

func (u *units) ExpectUnit(name host.UnitName) { u.machine.base.ExpectUnit(name) }

func (u *units) Unit(ctx context.Context, name host.UnitName) (host.Unit, error) {
	unit, err := u.machine.base.Unit(ctx, name)
	if err != nil {
		return unit, err
	}
	id := cmp.Or(unit.ID, name)
	u.unitsMutex.Lock()
	last, controlled := u.controlled[id]
	u.unitsMutex.Unlock()
	if controlled {
		last.ID = unit.ID
		unit = last.Unit
	}
	if u.machine.writes.Load() > 0 {
		if !controlled {
			last.filesSay = u.describe(u.machine.base, unitVersion{name: id}).Boot
		}
		unit = u.afterWrites(id, unit, last.filesSay)
	}
	unit.Unsure = !unit.Exists && name.Valid() && (unit.Unsure || len(u.machine.Unforeseen()) > 0)
	return unit, nil
}

// afterWrites corrects a unit for the unit files, drop-ins and links that the overlay has written or removed.
func (u *units) afterWrites(name host.UnitName, unit host.Unit, filesSaid host.Boot) host.Unit {
	now := u.onDisk(name)
	switch {
	case now.Exists && !unit.Exists:
		return now
	case now.Exists:
		unit.Masked = now.Masked
		unit.File = now.File
		// The link of an enabled unit outlasts its section [Install].
		if now.Boot != filesSaid && (now.Boot != host.Static || unit.Boot != host.Enabled) {
			unit.Boot = now.Boot
		}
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
	u.control(name, unit, action)
	if unit.Masked || action != host.Enable && action != host.Disable {
		return nil
	}
	for _, companion := range host.Companions(u.machine, name) {
		other, err := u.Unit(ctx, companion)
		if err != nil {
			return err
		}
		if other.Exists && !other.Masked {
			u.control(companion, other, action)
		}
	}
	return nil
}

func (u *units) control(name host.UnitName, unit host.Unit, action host.UnitAction) {
	unit.Exists = true
	unit.Unsure = false
	switch {
	case action == host.Start || action == host.Restart || action == host.Stop:
		unit.Active = action != host.Stop
		unit.Changing = false
	case action == host.Enable && unit.Boot != host.Static:
		unit.Boot = host.Enabled
	case action == host.Disable && unit.Boot != host.Static:
		unit.Boot = host.Disabled
	}
	id := cmp.Or(unit.ID, name)
	controlled := controlledUnit{Unit: unit, filesSay: u.onDisk(id).Boot}
	u.unitsMutex.Lock()
	defer u.unitsMutex.Unlock()
	u.controlled[id] = controlled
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
