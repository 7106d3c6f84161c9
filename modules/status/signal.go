package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Signal is a number, or a name without SIG.
type Signal string

func (s *Signal) DecodeArg(given value.Value) error {
	const names = "HUP INT QUIT ABRT KILL USR1 USR2 PIPE ALRM TERM CONT STOP TSTP TTIN TTOU WINCH"
	const highest = 64
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	number, err := strconv.ParseUint(name, 10, 8)
	if (err != nil || number > highest) && !slices.Contains(strings.Fields(names), name) {
		return fmt.Errorf("must be a signal's number, or a name such as TERM, not %q", text)
	}
	*s = Signal(name)
	return nil
}

// Send returns the processes that it reached, also with an error. One that has gone meanwhile is no error.
func (s Signal) Send(ctx context.Context, h host.Host, pids PIDs) (PIDs, error) {
	// The shell's own kill is there without procps too.
	script := `for pid; do kill -` + string(s) + ` "$pid" && echo "$pid"; done`
	result, err := h.Run(ctx, host.Command{Argv: append([]string{"sh", "-c", script, "sh"}, pids.texts()...)})
	if err != nil {
		return nil, err
	}
	answered := strings.Fields(result.Stdout)
	var reached, refused PIDs
	for _, pid := range pids {
		if slices.Contains(answered, strconv.Itoa(pid)) {
			reached = append(reached, pid)
		} else if readProcess(h, pid) != nil {
			refused = append(refused, pid)
		}
	}
	if len(refused) > 0 {
		reason, _, _ := strings.Cut(result.Stderr, "\n")
		return reached, fmt.Errorf("cannot signal %s: %s", strings.Join(refused.texts(), ", "), reason)
	}
	return reached, nil
}

// AwaitEnd gives the processes a few seconds, and returns those that are left.
func (p PIDs) AwaitEnd(ctx context.Context, h host.Host) (PIDs, error) {
	const patience, interval = 5 * time.Second, 50 * time.Millisecond
	left := slices.Clone(p)
	for waited := time.Duration(0); ; waited += interval {
		left = slices.DeleteFunc(left, func(pid int) bool {
			found := readProcess(h, pid)
			return found == nil || found.isZombie()
		})
		if len(left) == 0 || waited >= patience {
			return left, nil
		}
		if err := h.Wait(ctx, interval); err != nil {
			return nil, err
		}
	}
}

type killCall struct {
	PID    int    `salt:"pid,required" doc:"The process."`
	Signal Signal `salt:"signal" default:"15" doc:"A number, or a name such as KILL."`
}

func (c killCall) Validate() error {
	if c.PID <= 0 {
		return errors.New("pid must be above 0, since the others stand for many processes")
	}
	return nil
}

func (c killCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	reached, err := c.Signal.Send(ctx, h, PIDs{c.PID})
	if err != nil {
		return nil, err
	}
	return value.Bool(len(reached) > 0), nil
}

type pkillCall struct {
	Pattern string `salt:"pattern,required" doc:"A part of the process's name. gosalt itself is never a match."`
	User    string `salt:"user" doc:"Only this user's processes."`
	Signal  Signal `salt:"signal" default:"15" doc:"A number, or a name such as KILL."`
	Full    bool   `salt:"full" doc:"Match the whole command line."`
}

func (c pkillCall) search() Search { return Search{Pattern: c.Pattern, User: c.User, Full: c.Full} }

func (c pkillCall) Validate() error { return c.search().Narrows() }

func (c pkillCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	found, err := c.search().Find(h)
	if err == nil && len(found) > 0 {
		found, err = c.Signal.Send(ctx, h, found)
	}
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return value.None, nil
	}
	return value.NewDict().With("killed", found.List()), nil
}
