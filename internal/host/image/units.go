package image

import (
	"context"
	"sync"

	"gosalt/internal/host"
)

// units is the part of Image that deals with units. Its units are those that it has files for.
type units struct {
	machine *Image
	// described maps a name to its host.Unit, which never changes.
	described sync.Map
}

func newUnits(machine *Image) *units { return &units{machine: machine} }

// An Image has no queries to save.
func (*units) ExpectUnit(host.UnitName) {}

// A package of the profile counts as bringing a service of its name.
func (u *units) Unit(_ context.Context, name host.UnitName) (host.Unit, error) {
	if _, packaged := u.machine.profile.Packages[name.Short()]; packaged {
		return host.Unit{Exists: true}, nil
	}
	unit, known := u.described.Load(name)
	if !known {
		unit, _ = u.described.LoadOrStore(name, host.UnitOnDisk(u.machine, name))
	}
	return unit.(host.Unit), nil
}

func (u *units) UnitNames(context.Context) ([]host.UnitName, error) {
	return host.UnitFiles(u.machine), nil
}
