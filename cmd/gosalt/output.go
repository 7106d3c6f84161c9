package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"gosalt/engine/report"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/value"
)

// choice is a flag with a fixed set of values, of which the first is the default.
type choice struct {
	chosen  string
	choices []string
}

func outputFlag(command *cobra.Command, choices ...string) *choice {
	flag := &choice{chosen: choices[0], choices: choices}
	command.Flags().VarP(flag, "output", "o", "the output format")
	return flag
}

func (c *choice) String() string { return c.chosen }
func (c *choice) Type() string   { return strings.Join(c.choices, "|") }

func (c *choice) Set(text string) error {
	if !slices.Contains(c.choices, text) {
		return fmt.Errorf("use %s", strings.Join(c.choices, ", "))
	}
	c.chosen = text
	return nil
}

// printJSON prints data as report.JSON or report.JSONLine encodes it.
func printJSON(out io.Writer, encode func(value.Value) (string, error), data value.Value) error {
	text, err := encode(data)
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return err
}

// printFaults starts each fault with its file and line or, without one, the program's name.
func printFaults(out io.Writer, label string, faults []*diag.Error) {
	for _, fault := range faults {
		labelled := *report.Hinted(fault)
		labelled.Cause = fmt.Errorf("%s%w", label, fault.Cause)
		if !fault.Pos.Known() {
			fmt.Fprint(out, "gosalt: ")
		}
		fmt.Fprintln(out, report.Printable(labelled.Error()))
	}
}

// printFindings returns exitFailed for an error or, if strict, a warning.
func printFindings(command *cobra.Command, output *choice, found *finding.Report, strict bool) (err error) {
	if stdout := command.OutOrStdout(); output.chosen == "text" {
		err = found.WriteText(stdout, bool(paletteFor(stdout)))
	} else {
		err = found.Write(stdout, output.chosen)
	}
	if err == nil && (found.Failed() || strict && len(found.Findings) > 0) {
		return exitFailed
	}
	return err
}

// outliveReaders keeps a reader that goes away, such as head, from ending a run half-way.
func outliveReaders() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// checkedOutput remembers that a report was lost, as on a full disk. A reader that has gone away wanted no more.
type checkedOutput struct {
	out io.Writer
	err error
}

func (c *checkedOutput) Write(data []byte) (int, error) {
	count, err := c.out.Write(data)
	if c.err == nil && !errors.Is(err, syscall.EPIPE) {
		c.err = err
	}
	return count, err
}
