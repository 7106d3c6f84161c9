// Package apt drives apt and dpkg.
package apt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/pkgrun"
	"gosalt/internal/host/tool"
)

// Tool is a machine's apt.
type Tool struct {
	run pkgrun.Runner
	// options go to each transaction.
	options []string
}

// New returns the apt of a machine.
func New(machine pkgrun.Machine) Tool {
	return Tool{run: pkgrun.Runner{
		Machine: machine,
		Locked:  []string{"Could not get lock", "locked by another process"},
		Transient: []string{
			"Temporary failure resolving", "Could not connect", "Unable to connect", "Connection failed", "Connection timed out",
			"Error reading from server", "Hash Sum mismatch", "File has unexpected size", "  429 ", "  500 ", "  502 ", "  503 ", "  504 ",
		},
	}}
}

// Kind names the package manager.
func (Tool) Kind() host.PackageManager { return host.Apt }

// command asks no questions, and keeps needrestart from restarting services behind the states' back.
func command(argv ...string) host.Command {
	return host.Command{Argv: argv, Env: []string{
		"DEBIAN_FRONTEND=noninteractive", "APT_LISTCHANGES_FRONTEND=none", "APT_LISTBUGS_FRONTEND=none",
		"UCF_FORCE_CONFFOLD=1", "NEEDRESTART_MODE=l",
	}}
}

// exactNames keeps apt from reading a name that it does not know as a regular expression.
const exactNames = "--option=APT::Cmd::Pattern-Only=true"

// Change runs apt-get, after mending what a killed dpkg has left.
func (t Tool) Change(ctx context.Context, transaction host.Transaction, before *host.PackageDB, files map[string]string) error {
	if transaction.Action == host.Mend {
		return t.mend(ctx, transaction, nil)
	}
	var held []string
	for _, target := range transaction.Targets {
		if before.Held[target.Name] && transaction.ChangeHeld {
			held = append(held, target.Name)
		}
	}
	err := t.mendAndTransact(ctx, transaction, before, files)
	if len(held) > 0 && !transaction.Action.Removes() { // installing or upgrading a package ends its hold
		err = cmp.Or(err, t.Hold(context.WithoutCancel(ctx), held, true))
	}
	return err
}

func (t Tool) mendAndTransact(ctx context.Context, transaction host.Transaction, before *host.PackageDB, files map[string]string) error {
	aptGet := command(t.arguments(transaction, files)...)
	if !before.Interrupted && len(t.torn(before)) == 0 {
		err := t.transact(ctx, aptGet, transaction)
		if !tool.Said(err, "dpkg was interrupted") && (len(before.Broken) == 0 || !tool.Said(err, "--fix-broken")) {
			return err
		}
	}
	// The transaction may succeed even if this fails, as when it removes what cannot be configured.
	mendErr := t.mend(ctx, transaction, files)
	if err := t.transact(ctx, aptGet, transaction); err != nil {
		return errors.Join(err, mendErr)
	}
	return nil
}

func (t Tool) transact(ctx context.Context, command host.Command, transaction host.Transaction) error {
	command.Env = append(slices.Clip(command.Env), transaction.Env...)
	command.Uninterruptible = !transaction.DownloadOnly
	_, err := t.run.Do(ctx, command)
	return err
}

// configOptions answers dpkg's question about a configuration file that was edited.
func configOptions(transaction host.Transaction) []string {
	if transaction.NewConfig {
		return []string{"--force-confnew"}
	}
	return []string{"--force-confold", "--force-confdef"}
}

func (t Tool) arguments(transaction host.Transaction, files map[string]string) []string {
	argv := []string{"apt-get", "--quiet", "--yes", exactNames, "--option=Dpkg::Use-Pty=false"}
	argv = append(argv, t.options...)
	add := func(wanted bool, options ...string) {
		if wanted {
			argv = append(argv, options...)
		}
	}
	for _, option := range configOptions(transaction) {
		argv = append(argv, "--option=DPkg::Options::="+option)
	}
	add(transaction.KeepOthers, "--no-remove")
	add(transaction.SkipVerify, "--allow-unauthenticated")
	add(transaction.AllowDowngrades, "--allow-downgrades")
	add(transaction.ChangeHeld, "--allow-change-held-packages")
	add(transaction.Reinstall, "--reinstall")
	add(transaction.DownloadOnly, "--download-only")
	add(transaction.From != "", "--target-release="+transaction.From)
	if transaction.Recommends != nil {
		argv = append(argv, fmt.Sprint("--option=APT::Install-Recommends=", *transaction.Recommends))
	}
	argv = append(append(argv, verb(transaction)...), "--")
	for _, target := range transaction.Targets {
		switch {
		case target.File != nil:
			argv = append(argv, files[target.Name])
		case target.Version != "" && (transaction.Action == host.Install || transaction.Action == host.Mend):
			argv = append(argv, target.Name+"="+target.Version)
		default:
			argv = append(argv, target.Name)
		}
	}
	return argv
}

func verb(transaction host.Transaction) []string {
	switch transaction.Action {
	case host.Install:
		return []string{"install"}
	case host.Remove:
		return []string{"remove"}
	case host.Purge:
		return []string{"purge"}
	case host.Mend:
		return []string{"install", "--fix-broken", "--reinstall", "--no-remove"}
	case host.Autoremove:
		return []string{"autoremove"}
	case host.Autopurge:
		return []string{"autoremove", "--purge"}
	}
	switch {
	case len(transaction.Targets) > 0:
		return []string{"install", "--only-upgrade"}
	case transaction.Action == host.DistUpgrade:
		return []string{"dist-upgrade"}
	}
	return []string{"upgrade"}
}

// Hold runs apt-mark.
func (t Tool) Hold(ctx context.Context, names []string, hold bool) error {
	action := "unhold"
	if hold {
		action = "hold"
	}
	_, err := t.run.Do(ctx, command(slices.Concat([]string{"apt-mark", exactNames, action, "--"}, names)...))
	return err
}
