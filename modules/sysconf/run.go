package sysconf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/host"
)

// Run runs a program that must succeed, and returns its output. On a simulated host, which runs nothing,
// foresee writes the files as the program would leave them, so that later states see the change.
func Run(ctx context.Context, h host.Host, command host.Command, foresee func() error) (string, error) {
	result, err := h.Run(ctx, command)
	if errors.Is(err, host.ErrDeferred) && foresee != nil && foresee() == nil {
		return "", nil
	}
	return output(command, result, err)
}

// Ask is Run for a program that changes nothing.
func Ask(ctx context.Context, view host.View, argv ...string) (string, error) {
	command := host.Command{Argv: argv}
	result, err := view.Probe(ctx, command)
	return output(command, result, err)
}

func output(command host.Command, result host.Result, err error) (string, error) {
	if err == nil && result.Status != 0 {
		said := strings.TrimSpace(cmp.Or(result.Stderr, result.Stdout))
		err = fmt.Errorf("%s exited with status %d: %s", command.Argv[0], result.Status, said)
	}
	return strings.TrimRight(result.Stdout, "\n"), err
}

// Put writes a whole file, making its folders.
func Put(h host.Host, path host.Path, text string) error {
	if err := host.MakeDirs(h, path.Dir(), host.Attrs{}); err != nil {
		return err
	}
	return h.PutFile(path, host.Bytes(text), host.Attrs{})
}

// Exists reports whether a path leads to something.
func Exists(view host.FileView, path host.Path) bool {
	_, err := view.Stat(path)
	return err == nil
}

// HasKernel is false where no running kernel shows in /proc, as offline. What the files lack then proves
// nothing, and the verdict is left to the program that makes the change.
func HasKernel(view host.FileView) bool { return Exists(view, "/proc/version") }

// HasSystemd reports whether systemd booted the machine.
func HasSystemd(view host.FileView) bool { return Exists(view, "/run/systemd/system") }
