package image

import (
	"context"

	"gosalt/internal/host"
)

// units is the part of Image that deals with units. Its units are those that it has files for.
type units struct{ machine *Image }

func newUnits(machine *Image) *units { return &units{machine: machine} }

// An Image has no queries to save.
func (*units) ExpectUnit(host.UnitName) {}

// A package of the profile counts as bringing a service of its name.
func (u *units) Unit(_ context.Context, name host.UnitName) (host.Unit, error) {
	if _, packaged := u.machine.profile.Packages[name.Short()]; packaged {
		return host.Unit{Exists: true}, nil
	}
	return host.UnitOnDisk(u.machine, name), nil
}

func (u *units) UnitNames(context.Context) ([]host.UnitName, error) {
	return host.UnitFiles(u.machine), nil
}
