package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"gosalt/engine/report"
	"gosalt/engine/sim"
	"gosalt/modules/cmd"
)

// terminalSize returns zeros unless out is a terminal that can be drawn on.
func terminalSize(out io.Writer) (columns, rows int) {
	if checked, ok := out.(*checkedOutput); ok {
		out = checked.out
	}
	file, ok := out.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0, 0
	}
	columns, rows, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0, 0
	}
	// A serial line does not know its size.
	return max(columns, 40), cmp.Or(rows, 24)
}

func terminalWidth(out io.Writer) int {
	columns, _ := terminalSize(out)
	return columns
}

// progressOn returns nil, which shows nothing, unless out is a terminal.
func progressOn(out io.Writer) *report.Progress {
	if terminalWidth(out) == 0 {
		return nil
	}
	return report.NewProgress(out, func() (int, int) { return terminalSize(out) })
}

func followOn(out io.Writer, progress *report.Progress) cmd.Follower {
	return func(state, line string) {
		progress.Above(func() { fmt.Fprintln(out, report.Printable(report.OutputLine(state, line))) })
	}
}

func paletteFor(out io.Writer) report.Palette {
	return terminalWidth(out) > 0 && os.Getenv("NO_COLOR") == ""
}

// progressBar draws on out if that is a terminal.
func progressBar(out io.Writer) (progress sim.Progress, stop func()) {
	line, length := progressOn(out), terminalWidth(out)/3
	return func(done, total int) {
		filled := length * done / total
		line.Show(done, total, strings.Repeat("#", filled)+strings.Repeat(".", length-filled))
	}, line.Close
}

// readPassword gives up when ctx ends, and leaves the terminal with its echo.
func readPassword(ctx context.Context, terminal *os.File) (string, error) {
	descriptor := int(terminal.Fd())
	before, err := term.GetState(descriptor)
	if err != nil {
		return "", err
	}
	var typed []byte
	read := make(chan error, 1)
	go func() {
		var err error
		typed, err = term.ReadPassword(descriptor)
		read <- err
	}()
	select {
	case err := <-read:
		return string(typed), err
	case <-ctx.Done():
		return "", errors.Join(errors.New("interrupted at the prompt for sudo's password"), term.Restore(descriptor, before))
	}
}
