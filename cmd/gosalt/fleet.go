package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"gosalt/engine/project"
	"gosalt/engine/report"
	"gosalt/internal/command/fleet"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/minion/master"
)

// fleetFlags are the flags that choose other nodes, and say how to go through them.
type fleetFlags struct {
	set          *pflag.FlagSet
	on           string
	options      fleet.Options
	passwordFile string
	batch        master.Batch
	maxFailures  int
	pause        time.Duration
	// progress returns what a prompt must stand above.
	progress func() *report.Progress
}

func (f *fleetFlags) registerAccess(flags *pflag.FlagSet) {
	flags.StringVar(&f.on, "on", "", "work on the nodes that a `target` matches, over OpenSSH")
	f.registerConnection(flags)
}

func (f *fleetFlags) registerConnection(flags *pflag.FlagSet) {
	f.set = flags
	f.progress = func() *report.Progress { return nil }
	f.options.LogLevel = levelWarning
	f.options.SudoPassword = f.sudoPassword
	flags.StringVar(&f.options.SSHConfig, "ssh-config", "", "ssh's configuration `file`")
	flags.StringVar(&f.passwordFile, "sudo-password-file", "", "read sudo's password from a `file`, not from the terminal")
	flags.IntVar(&f.options.Parallel, "parallel", fleet.DefaultParallel, "work on at most this many `nodes` at once")
	flags.DurationVar(&f.options.TimeLimit, "time-limit", 0, "stop a node that takes longer, such as 10m")
	flags.DurationVar(&f.options.SilenceLimit, "silence-limit", fleet.DefaultSilenceLimit,
		"give up on a node that is silent for this long")
}

func (f *fleetFlags) registerSkipping(flags *pflag.FlagSet) {
	flags.BoolVar(&f.options.SkipUnreachable, "skip-unreachable", false,
		"go on without nodes that are down, on their last known grains and mine")
}

// registerChanging adds the flags of every command that applies states to nodes.
func (f *fleetFlags) registerChanging(flags *pflag.FlagSet) {
	f.registerSkipping(flags)
	flags.BoolVar(&f.options.AllowRollback, "allow-rollback", false, "apply this checkout to nodes that have a newer commit")
}

func (f *fleetFlags) register(flags *pflag.FlagSet) {
	f.registerAccess(flags)
	f.registerChanging(flags)
	flags.Var(&f.batch, "batch", "work on only this many nodes of a stage at once, and stop at the first failure")
	flags.IntVar(&f.maxFailures, "max-failures", 0, "start no more nodes once more than this `number` have failed")
	flags.DurationVar(&f.pause, "pause", 0, "wait this long after a node that has changed, before the next of a batch")
}

// wanted reports whether the command is for other nodes. An empty --on, as from an unset variable, must
// not mean this machine.
func (f *fleetFlags) wanted() (bool, error) {
	if f.set.Changed("on") && f.on == "" {
		return false, errors.New("--on needs a target")
	}
	if err := f.checkLimits(); err != nil {
		return false, err
	}
	for _, name := range []string{
		"ssh-config", "sudo-password-file", "parallel", "time-limit", "silence-limit", "skip-unreachable", "allow-rollback",
		"batch", "max-failures", "pause", "drift",
	} {
		if f.on == "" && f.set.Changed(name) {
			return false, fmt.Errorf("--%s needs --on", name)
		}
	}
	return f.on != "", nil
}

// wantAll is wanted for a command that, without --on, is for all nodes.
func (f *fleetFlags) wantAll() error {
	if !f.set.Changed("on") {
		f.on = "*"
	}
	_, err := f.wanted()
	return err
}

func (f *fleetFlags) checkLimits() error {
	if f.options.Parallel < 1 || f.options.SilenceLimit < time.Second {
		return errors.New("--parallel must be at least 1, and --silence-limit at least 1s")
	}
	if f.maxFailures < 0 || f.options.TimeLimit < 0 || f.pause < 0 {
		return errors.New("--max-failures, --time-limit and --pause cannot be negative")
	}
	return nil
}

func (f *fleetFlags) sudoPassword() (string, error) {
	if f.passwordFile != "" {
		content, err := os.ReadFile(f.passwordFile)
		first, _, _ := strings.Cut(strings.TrimPrefix(string(content), "\ufeff"), "\n")
		return strings.TrimSuffix(first, "\r"), err
	}
	terminal, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return "", errors.New("sudo: a password is required; run this in a terminal, or pass --sudo-password-file")
	}
	defer terminal.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	var typed string
	f.progress().Above(func() {
		fmt.Fprint(terminal, "Password for sudo on the nodes: ")
		typed, err = readPassword(ctx, terminal)
		fmt.Fprintln(terminal)
	})
	return typed, err
}

// choose returns the nodes of --on. stderr is told what the choice rests on.
func (f *fleetFlags) choose(ctx context.Context, site *project.Project, stderr io.Writer) (*fleet.Fleet, []string, error) {
	nodes := fleet.New(site, f.options)
	names, err := nodes.Select(ctx, f.on)
	if err != nil {
		return nodes, nil, err
	}
	printFaults(stderr, "warning: ", nodes.Recalled())
	return nodes, names, nil
}

func (f *fleetFlags) pace() fleet.Pace {
	pace := fleet.Pace{Batch: f.batch}
	if f.set.Changed("max-failures") {
		pace.MaxFailures = &f.maxFailures
	}
	if f.set.Changed("pause") {
		pace.Pause = new(fleet.Pause(f.pause))
	}
	return pace
}

// rollOut does a request on the targeted nodes.
func (f *fleetFlags) rollOut(ctx context.Context, site *project.Project, request fleet.Request, watcher *fleetWatcher) error {
	nodes, names, err := f.choose(ctx, site, watcher.stderr)
	if err != nil {
		return err
	}
	if watcher.doing != "" {
		fmt.Fprintf(watcher.stderr, "%s %s, from %s\n", watcher.doing, phrase.Count(len(names), "node"), site.Origin)
	}
	return f.rollOutOn(ctx, nodes, names, fleet.Rollout{Request: request, Pace: f.pace()}, watcher)
}

func (f *fleetFlags) rollOutOn(ctx context.Context, nodes *fleet.Fleet, names []string, rollout fleet.Rollout, watcher *fleetWatcher) error {
	watcher.names = names
	rollout.Observer = watcher
	outliveReaders()
	watcher.progress = progressOn(watcher.stderr)
	f.progress = func() *report.Progress { return watcher.progress }
	defer watcher.progress.Close()
	defer context.AfterFunc(ctx, func() {
		watcher.say("Stopping: each node ends the state at hand. Interrupt again to leave without their reports.\n")
	})()
	err := nodes.Run(ctx, names, rollout)
	return cmp.Or(err, watcher.err)
}
