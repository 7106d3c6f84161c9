// Package host describes a machine. States and execution functions reach one only through these
// interfaces, so that a real run, a preview and an offline run share their code.
//
// A View reads, and a Host also writes. Package linux is the real machine, image a simulated one, and overlay
// remembers writes on top of either. RunMode says which is at hand, and ErrDeferred answers what a simulation
// cannot do. Package tool runs the programs that families drive.
package host

import (
	"context"
	"errors"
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
	SimulationView
	RunMode() RunMode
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
	SimulationWriter
	Keeper
	// Flush makes every write so far durable.
	Flush() error
	// Lock makes this the only run that changes the machine, or fails at once.
	Lock(ctx context.Context, file Path) (release func(), err error)
}

// ErrDeferred is a simulated host's answer where only a real run can tell: what a command does, or
// what a download holds when offline. Pass it up; the engine reports the state as pending.
var ErrDeferred = errors.New("only a real run can tell")
