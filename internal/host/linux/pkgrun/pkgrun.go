// Package pkgrun runs a package manager patiently: it waits for locks and retries downloads.
package pkgrun

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
)

// Machine is what a package manager needs of its host.
type Machine interface {
	host.FileView
	Probe(context.Context, host.Command) (host.Result, error)
	Run(context.Context, host.Command) (host.Result, error)
	Wait(context.Context, time.Duration) error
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
	result, err := r.Probe(ctx, inEnglish(command))
	if err != nil {
		return "", err
	}
	return result.Stdout, failure(command, result)
}

// Do runs a command until it succeeds or there is no point in going on, and returns its output.
func (r Runner) Do(ctx context.Context, command host.Command) (string, error) {
	var waited time.Duration
	for retried := 0; ; {
		result, err := r.Run(ctx, inEnglish(command))
		if err != nil {
			return "", err
		}
		says := func(words string) bool { return strings.Contains(result.Stderr, words) }
		pause := lockPoll
		switch locked := slices.ContainsFunc(r.Locked, says); {
		case result.Status == 0:
			return result.Stdout, nil
		case locked && waited >= LockLimit:
			return "", fmt.Errorf("gave up waiting for the lock after %s: %w", LockLimit, failure(command, result))
		case locked:
			waited += pause
		case retried < retries && slices.ContainsFunc(r.Transient, says):
			pause = time.Second << retried
			retried++
		default:
			return result.Stdout, failure(command, result)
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

// failure quotes the complaint, after the end of the output, where apt explains unmet dependencies and
// scripts say why they failed.
func failure(command host.Command, result host.Result) error {
	if result.Status == 0 {
		return nil
	}
	const outputLines = 12
	lines := slices.Collect(strings.Lines(result.Stdout))
	lines = slices.AppendSeq(lines[max(0, len(lines)-outputLines):], strings.Lines(result.Stderr))
	// When a repository lacks its key, dnf prints all its settings.
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimPrefix(line, "proxy_"), "password: ") })
	return fmt.Errorf("%s failed with status %d:\n%s", command.Argv[0], result.Status, strings.TrimSpace(strings.Join(lines, "")))
}
