package linux

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"golang.org/x/sys/unix"

	"gosalt/internal/host"
)

// executeToEnd has the command write to files. A pipe would kill it at its next line, once gosalt is gone.
func (h *Host) executeToEnd(ctx context.Context, command host.Command) (host.Result, error) {
	child, err := h.prepare(ctx, command)
	if err != nil {
		return host.Result{}, fmt.Errorf("cannot run %s: %w", command.Argv[0], err)
	}
	stdout, err := outputFile()
	if err != nil {
		return host.Result{}, err
	}
	defer stdout.Close()
	stderr, err := outputFile()
	if err != nil {
		return host.Result{}, err
	}
	defer stderr.Close()
	child.Stdout = stdout
	child.Stderr = stderr
	h.noteStarting()
	if err := h.start(child); err != nil {
		return host.Result{}, fmt.Errorf("cannot run %s: %w", command.Argv[0], err)
	}
	result, err := h.await(ctx, child, &capture{}, &capture{})
	result.Stdout = startOf(stdout)
	result.Stderr = startOf(stderr)
	return result, err
}

// outputFile appends, so that a script which opens /dev/stderr anew leaves no hole.
func outputFile() (*os.File, error) {
	file, err := namelessFile("")
	if err != nil {
		return nil, err
	}
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETFL, unix.O_APPEND); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func startOf(file *os.File) string {
	var kept capture
	_, _ = io.Copy(&kept, io.NewSectionReader(file, 0, math.MaxInt64)) // the status tells how the command went
	return kept.text.String()
}
