// Package host describes a machine. States and execution functions reach one only through these
// interfaces, so that a real run, a preview and an offline run share their code.
package host

import (
	"errors"
	"fmt"
	"io/fs"
)

// View reads a machine.
type View interface {
	FileView
	ProcessView
	NetworkView
	SystemView
	AccountView
	PackageView
	UnitView
}

// Host reads and changes a machine.
type Host interface {
	View
	FileWriter
	ProcessRunner
	NetworkWriter
	AccountWriter
	PackageWriter
	UnitWriter
}

// ErrDeferred is a simulated host's answer where only a real run can tell: what a command does, or
// what a download holds when offline. Pass it up; the engine reports the state as pending.
var ErrDeferred = errors.New("only a real run can tell")

// Missing is the error for a file, account, package or unit that the machine lacks. Like a host's own
// errors it matches fs.ErrNotExist, which a preview forgives once an earlier command may have supplied it.
func Missing(format string, operands ...any) error {
	return missingError(fmt.Sprintf(format, operands...))
}

type missingError string

func (e missingError) Error() string      { return string(e) }
func (missingError) Is(target error) bool { return target == fs.ErrNotExist }
