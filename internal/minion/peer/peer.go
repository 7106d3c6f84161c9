// Package peer lets a node call a function on another node, as Salt's peer interface does.
package peer

import (
	"context"
	"errors"
	"io"

	"gosalt/internal/value"
)

// Call is a function to run elsewhere.
type Call struct {
	// Node is a name or a glob. Of several nodes that match, the first by name is called.
	Node, Function string
	Arguments      value.Args
	// Preview keeps the function from changing that node.
	Preview bool
}

// Network reaches other nodes. It is safe for concurrent use.
type Network interface {
	Call(context.Context, Call) (value.Value, error)
	// Push gives the controller a file.
	Push(name string, content io.Reader) error
}

// MaxPushed bounds such a file.
const MaxPushed = 100 << 20

// ErrNoFleet is the fault of a call in a run that no controller has started.
var ErrNoFleet = errors.New("other nodes can be reached only in a run with --on")

// MayCall reports whether any node may call a function on any other. Such a function checks its Caller.
func MayCall(function string) bool { return function == "x509.sign_remote_certificate" }

// Caller is the node that a function runs for. The controller vouches for it.
type Caller struct {
	Name string
	// Matches reports whether it fits a compound target.
	Matches func(expression string) (bool, error)
}

type callerKey struct{}

// For marks the context of a function that another node has called.
func For(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the zero Caller for a function that no node has called.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
