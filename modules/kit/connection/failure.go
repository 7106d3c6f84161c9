package connection

import (
	"errors"
	"fmt"

	"gosalt/internal/host"
)

var (
	// ErrDown marks a server that does not listen.
	ErrDown = errors.New("cannot reach the server")
	// ErrRefused marks a server that does not let the client in.
	ErrRefused = errors.New("the server refused the login")
	// ErrNoClient marks a program that cannot be started.
	ErrNoClient = errors.New("the client is missing")
)

// Down wraps a client's failure. A preview leaves it to the real run, since an earlier state may start the server.
func Down(view host.View, err error) error {
	if view.RunMode().IsReal() {
		return fmt.Errorf("%w: %w", ErrDown, err)
	}
	return fmt.Errorf("%w, so %w: %w", ErrDown, host.ErrDeferred, err)
}

// Refused wraps a client's failure. A preview leaves it to the real run if an earlier state has changed the
// account, or has run a command that may have.
func Refused(view host.View, account host.Thing, err error) error {
	_, changed := view.Recall(account)
	if changed || len(view.Unforeseen()) > 0 {
		return fmt.Errorf("%w, so %w: %w", ErrRefused, host.ErrDeferred, err)
	}
	return fmt.Errorf("%w: %w", ErrRefused, err)
}

// NoClient wraps the error for a missing program. Once an earlier state may install it, a server on this machine is
// taken for a fresh one; of any other, nothing is known.
func NoClient(view host.View, server string, err error) error {
	if !IsLocal(server) && len(view.Unforeseen()) > 0 {
		return fmt.Errorf("%w, so %w: %s", ErrNoClient, host.ErrDeferred, err.Error())
	}
	return fmt.Errorf("%w: %w", ErrNoClient, err)
}
