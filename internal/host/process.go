package host

import (
	"context"
	"errors"
	"io"
	"time"
)

// ProcessView asks questions that take a process.
type ProcessView interface {
	// Probe runs a command that is meant to change nothing. It really runs in a preview too, so it
	// cannot see what the preview has changed.
	Probe(context.Context, Command) (Result, error)
	// Environ returns the NAME=value pairs that commands start with.
	Environ() []string
	// Self returns the user and group that gosalt runs as.
	Self() (uid, gid int)
	// Generation grows with each write, wait, Run and Authored probe. An answer stays good while it stands still.
	Generation() uint64
}

// ProcessRunner has effects that gosalt cannot look into.
type ProcessRunner interface {
	// Run runs a command. A simulated host answers ErrDeferred.
	Run(context.Context, Command) (Result, error)
	// Opaquely is Run for an effect that takes no process of its own, such as a call of a formula's Python.
	Opaquely(effect func() error) error
	// Setenv changes Environ; a nil value removes the variable.
	Setenv(name string, value *string)
	// Wait sleeps, on a real host.
	Wait(context.Context, time.Duration) error
}

// ErrTimeout comes with the Result of a command that was killed at its Timeout.
var ErrTimeout = errors.New("the command timed out")

// Command is a program to start. A status other than zero is a Result and no error.
type Command struct {
	// Argv[0] is looked up on the command's own PATH. A program that is not found matches fs.ErrNotExist.
	Argv []string
	Dir  Path
	// Env holds NAME=value pairs that are added to Environ or, with CleanEnv, replace it.
	Env      []string
	CleanEnv bool
	// Unset names variables of Environ that the command does not get.
	Unset []string
	Stdin string
	// User and Group switch identity, with that user's groups, HOME, USER and LOGNAME.
	User, Group string
	Umask       *Mode
	Timeout     time.Duration
	// MergeStderr sends both streams to Stdout, in the order written.
	MergeStderr bool
	// Stdout and Stderr, if set, also get the output of a real command, as it comes. They must not block.
	Stdout, Stderr io.Writer `json:"-"`
	// Background returns at once, with only the PID, and lets the command outlive gosalt.
	Background bool
	// Uninterruptible lets a command that has started come to its end, even if gosalt is cancelled or killed.
	Uninterruptible bool
	// Authored marks a command that a formula's author wrote. In a template or a guard it is taken for a
	// question, and so runs in a preview too.
	Authored bool
	// Foreseen tells a simulated host that the caller will work out the effect, which is then not opaque.
	Foreseen bool
}

// Result is what a command did.
type Result struct {
	// Status is the exit status, or minus the signal that ended the command.
	PID, Status    int
	Stdout, Stderr string
	// Guessed marks the empty answer of a simulated host that had none for a Probe.
	Guessed bool
}
