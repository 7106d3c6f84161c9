package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// Thing is something that a machine has, and that a state can keep in place or need.
type Thing struct {
	// Kind is one of the host's own, or that of a family's records, such as "database role".
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Place names the server or the file of a record, where there can be several.
	Place string `json:"place,omitempty"`
}

// The kinds of thing that a host knows by itself.
const (
	FileThing    = "file"
	PackageThing = "package"
	ServiceThing = "service"
	UserThing    = "user"
	GroupThing   = "group"
)

// The kinds of record that let someone in, or run something.
const (
	KeyThing  = "SSH key"
	CronThing = "cron job"
)

// ByUrgency orders what is left behind: accounts, keys and cron jobs come first.
func ByUrgency(a, b Thing) int {
	fromLast := []string{CronThing, KeyThing, GroupThing, UserThing}
	return slices.Index(fromLast, b.Kind) - slices.Index(fromLast, a.Kind)
}

func (t Thing) String() string {
	if t.Place == "" {
		return t.Kind + " " + t.Name
	}
	return t.Kind + " " + t.Name + " in " + t.Place
}

// IsRecord reports whether only a family's program knows the thing.
func (t Thing) IsRecord() bool {
	switch t.Kind {
	case "", FileThing, PackageThing, ServiceThing, UserThing, GroupThing:
		return false
	}
	return true
}

// ExpectThings says that Has will be asked about things, so that one query can answer for many.
func ExpectThings(view View, things []Thing) {
	for _, thing := range things {
		if thing.Kind == ServiceThing {
			view.ExpectUnit(UnitNamed(thing.Name))
		}
	}
}

// Has reports whether a thing of the host's own kinds is there. A service counts while it runs or is enabled.
func Has(ctx context.Context, view View, thing Thing) (bool, error) {
	switch thing.Kind {
	case FileThing:
		info, err := OrAbsent(view.Lstat(Path(thing.Name)))
		return info.Kind != Absent, err
	case PackageThing:
		packages, err := view.Packages(ctx)
		if err != nil {
			return false, err
		}
		return packages.Installed[packages.Normalize(thing.Name)].Version() != "", nil
	case ServiceThing:
		unit, err := view.Unit(ctx, UnitNamed(thing.Name))
		return unit.Active || unit.Boot == Enabled, err
	case UserThing:
		_, err := view.User(thing.Name)
		return exists(err)
	case GroupThing:
		_, err := view.Group(thing.Name)
		return exists(err)
	}
	return false, fmt.Errorf("cannot look for the %s", thing)
}

func exists(lookup error) (bool, error) {
	if errors.Is(lookup, fs.ErrNotExist) {
		return false, nil
	}
	return lookup == nil, lookup
}

// MissingError says that the machine lacks something. Like a host's own errors it matches fs.ErrNotExist,
// which a simulation forgives once an earlier effect may have supplied the thing.
type MissingError struct {
	// Thing is zero for a file or a program.
	Thing   Thing
	message string
}

// Missing is the error for a file, program, package or unit that the machine lacks.
func Missing(format string, operands ...any) error { return Lacks(Thing{}, format, operands...) }

// Lacks is Missing for an account or a record, of which a simulation asks what could supply it.
func Lacks(thing Thing, format string, operands ...any) error {
	return MissingError{Thing: thing, message: fmt.Sprintf(format, operands...)}
}

func (e MissingError) Error() string { return e.message }

func (MissingError) Is(target error) bool { return target == fs.ErrNotExist }
