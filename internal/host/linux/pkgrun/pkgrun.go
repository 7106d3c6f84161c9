// Package pkgrun runs a package manager patiently: it waits for locks and retries downloads.
package pkgrun

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/retry"
	"gosalt/internal/host/tool"
)

// Machine is what a package manager needs of its host.
type Machine interface {
	host.FileView
	host.ProcessView
	host.ProcessRunner
}

// Runner runs the commands of one package manager.
type Runner struct {
	Machine
	// Locked and Transient hold the words by which the manager reports a lock, and a failure that may pass.
	Locked, Transient []string
}

// Ask runs a command that changes nothing, and returns its output.
func (r Runner) Ask(ctx context.Context, command host.Command) (string, error) {
	output, err := tool.Ask(ctx, r.Machine, inEnglish(command))
	return output, explain(err)
}

// Do runs a command until it succeeds or there is no point in going on, and returns its output.
func (r Runner) Do(ctx context.Context, command host.Command) (string, error) {
	var output string
	err := retry.Policy{First: time.Second, Wait: r.Wait}.Do(ctx, func() (err error) {
		output, err = tool.Run(ctx, r.Machine, inEnglish(command))
		return r.mark(explain(err))
	})
	return output, err
}

// mark goes by the complaint alone: the output has apt's account of attempts that it has itself repeated, with success.
func (r Runner) mark(err error) error {
	failure, failed := errors.AsType[tool.Failure](err)
	says := func(words string) bool { return failed && strings.Contains(failure.Stderr, words) }
	switch {
	case slices.ContainsFunc(r.Locked, says):
		return retry.Busy{Err: err}
	case slices.ContainsFunc(r.Transient, says):
		return retry.Passing{Err: err}
	}
	return err
}

// inEnglish makes the output fit to be read, while packages' scripts keep UTF-8.
func inEnglish(command host.Command) host.Command {
	command.Env = append(slices.Clip(command.Env), "LC_ALL=C.UTF-8", "LANGUAGE=")
	return command
}

// complaint is a failure that also quotes the end of the output, where apt explains unmet dependencies and
// scripts say why they failed.
type complaint struct{ tool.Failure }

func explain(err error) error {
	if failure, ok := errors.AsType[tool.Failure](err); ok {
		return complaint{failure}
	}
	return err
}

func (c complaint) Unwrap() error { return c.Failure }

func (c complaint) Error() string {
	const outputLines = 12
	lines := slices.Collect(strings.Lines(c.Stdout))
	lines = slices.AppendSeq(lines[max(0, len(lines)-outputLines):], strings.Lines(c.Stderr))
	// When a repository lacks its key, dnf prints all its settings.
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimPrefix(line, "proxy_"), "password: ") })
	return fmt.Sprintf("%s failed with status %d:\n%s", c.Program, c.Status, strings.TrimSpace(strings.Join(lines, "")))
}
