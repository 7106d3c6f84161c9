// Package tool runs the programs that gosalt drives, and turns their status into an error.
//
// A secret goes into a command's Stdin or Env, never into its Argv, which every user can read.
package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/host"
)

// ErrGuessed is the answer of a simulated node that has none for a question.
var ErrGuessed = fmt.Errorf("a simulated node has no answer, so %w", host.ErrDeferred)

// Failure is a program's status other than zero.
type Failure struct {
	Program string
	host.Result
}

func (f Failure) Error() string {
	return fmt.Sprintf("%s exited with status %d: %s", f.Program, f.Status, strings.TrimSpace(cmp.Or(f.Stderr, f.Stdout)))
}

// Exited reports whether err is a program's exit with that status.
func Exited(err error, status int) bool {
	failure, ok := errors.AsType[Failure](err)
	return ok && failure.Status == status
}

// Said reports whether err is the failure of a program that printed text. Some tell their reasons in no other way.
func Said(err error, text string) bool {
	failure, ok := errors.AsType[Failure](err)
	return ok && (strings.Contains(failure.Stderr, text) || strings.Contains(failure.Stdout, text))
}

// Command returns a program with its arguments, to be run as gosalt's own user.
func Command(argv ...string) host.Command { return host.Command{Argv: argv} }

// Ask runs a program that changes nothing, in a preview too. It returns the output without its last line break.
func Ask(ctx context.Context, view host.ProcessView, command host.Command) (string, error) {
	result, err := view.Probe(ctx, command)
	if result.Guessed {
		return "", ErrGuessed
	}
	return output(command, result, err)
}

// AskJSON is Ask for a program that answers in JSON.
func AskJSON[T any](ctx context.Context, view host.ProcessView, command host.Command) (T, error) {
	var answer T
	text, err := Ask(ctx, view, command)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal([]byte(text), &answer); err != nil {
		return answer, fmt.Errorf("%s did not answer in JSON: %w", command.Argv[0], err)
	}
	return answer, nil
}

// Run runs a program that changes something. A simulated host answers host.ErrDeferred.
func Run(ctx context.Context, h host.ProcessRunner, command host.Command) (string, error) {
	result, err := h.Run(ctx, command)
	return output(command, result, err)
}

// RunOrForesee is Run for a program whose work is to write files. On a simulated host, foresee writes them
// as the program would, so that later states see the change.
func RunOrForesee(ctx context.Context, h host.ProcessRunner, command host.Command, foresee func() error) (string, error) {
	said, err := Run(ctx, h, command)
	if errors.Is(err, host.ErrDeferred) && foresee != nil && foresee() == nil {
		return "", nil
	}
	return said, err
}

func output(command host.Command, result host.Result, err error) (string, error) {
	if err == nil && result.Status != 0 {
		err = Failure{Program: command.Argv[0], Result: result}
	}
	return strings.TrimRight(result.Stdout, "\n"), err
}
