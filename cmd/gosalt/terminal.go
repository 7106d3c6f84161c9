package main

import (
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"gosalt/engine/report"
	"gosalt/engine/sim"
)

// terminalWidth returns 0 unless out is a terminal that can be drawn on.
func terminalWidth(out io.Writer) int {
	if checked, ok := out.(*checkedOutput); ok {
		out = checked.out
	}
	file, ok := out.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return max(width, 40)
}

// progressOn returns nil, which shows nothing, unless out is a terminal.
func progressOn(out io.Writer) *report.Progress {
	if width := terminalWidth(out); width > 0 {
		return report.NewProgress(out, width)
	}
	return nil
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
