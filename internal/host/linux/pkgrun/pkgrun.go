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
	"gosalt/internal/host/tool"
)

// Machine is what a package manager needs of its host.
type Machine interface {
	host.FileView
	host.ProcessView
	host.ProcessRunner
}

const (
	// LockLimit is how long another process may hold a lock, as unattended upgrades do after a first boot.
	LockLimit = 10 * time.Minute
	lockPoll  = time.Second
	// retries follow the first attempt after 1, 2 and 4 seconds.
	retries = 3
)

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
	var waited time.Duration
	for retried := 0; ; {
		output, err := tool.Run(ctx, r.Machine, inEnglish(command))
		failure, failed := errors.AsType[tool.Failure](err)
		if !failed {
			return output, err
		}
		// The output has apt's account of attempts that it has itself repeated, with success.
		says := func(words string) bool { return strings.Contains(failure.Stderr, words) }
		locked := slices.ContainsFunc(r.Locked, says)
		pause := lockPoll
		switch {
		case locked && waited >= LockLimit:
			return "", fmt.Errorf("gave up waiting for the lock after %s: %w", LockLimit, explain(err))
		case locked:
			waited += pause
		case retried < retries && slices.ContainsFunc(r.Transient, says):
			pause = time.Second << retried
			retried++
		default:
			return output, explain(err)
		}
		if err := r.Wait(ctx, pause); err != nil {
			return "", err
		}
	}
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
