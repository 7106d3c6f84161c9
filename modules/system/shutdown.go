package system

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

// Moment is a time as shutdown(8) takes it, or empty for now.
type Moment string

func (m *Moment) DecodeArg(given value.Value) error {
	if !value.Truth(given) || given == value.Str("now") {
		return nil
	}
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	if _, err := time.Parse("15:04", text); err == nil {
		*m = Moment(text)
		return nil
	}
	minutes, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, 31)
	if err != nil {
		return fmt.Errorf("must be a number of minutes, a time such as '23:30', or now, not %q", text)
	}
	if minutes > 0 {
		*m = Moment("+" + strconv.FormatUint(minutes, 10))
	}
	return nil
}

// Reboot is also the arguments of whatever else restarts the machine.
type Reboot struct {
	At Moment `salt:"at_time" doc:"In how many minutes, or when, such as '23:30' in quotes. By default, once gosalt has ended."`
}

func (r Reboot) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return shutDown(ctx, h, "-r", r.At)
}

type shutdownCall Reboot

func (c shutdownCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return shutDown(ctx, h, "-h", c.At)
}

type poweroffCall struct{}

func (poweroffCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return shutDown(ctx, h, "-hP", "")
}

type haltCall struct{}

func (haltCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return shutDown(ctx, h, "-hH", "")
}

func shutDown(ctx context.Context, h host.Host, option string, at Moment) (value.Value, error) {
	if err := mayShutDown(ctx, h); err != nil {
		return nil, err
	}
	command := shutdownCommand(h, option, at)
	command.MergeStderr = !command.Background
	said, err := tool.Run(ctx, h, command)
	if err != nil {
		return nil, err
	}
	return value.Str(said), nil
}

// mayShutDown finds beforehand what would fail when nobody listens any more.
func mayShutDown(ctx context.Context, view host.View) error {
	if uid, _ := view.Self(); uid != 0 {
		return errors.New("only root can shut the machine down")
	}
	_, err := tool.Ask(ctx, view, tool.Command("sh", "-c", "command -v shutdown"))
	if _, failed := errors.AsType[tool.Failure](err); failed {
		return host.Missing("the program shutdown is not installed")
	}
	return err
}

// shutdownCommand lets the run end first, so that it keeps its record and its answer reaches a controller.
func shutdownCommand(view host.View, option string, at Moment) host.Command {
	systemd := sysconf.HasSystemd(view)
	if at != "" {
		// Only systemd's shutdown returns before the time has come.
		return host.Command{Argv: []string{"shutdown", option, string(at)}, Background: !systemd}
	}
	const script = "while [ -e /proc/%d ]; do sleep 1; done; sleep 1; exec shutdown %s now"
	waiter := []string{"sh", "-c", fmt.Sprintf(script, view.System().PID, option)}
	if !systemd {
		return host.Command{Argv: waiter, Background: true}
	}
	// A unit of its own outlives the service or the login that gosalt runs in.
	unit := []string{"systemd-run", "--quiet", "--collect", "--description=Shutdown asked for by gosalt"}
	return host.Command{Argv: append(unit, waiter...)}
}
