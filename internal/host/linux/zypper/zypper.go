// Package zypper drives SUSE's package manager. A pattern counts as a package with the name pattern:NAME.
package zypper

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/pkgrun"
	"gosalt/internal/host/tool"
)

// Exit statuses, from zypper(8).
const (
	needsRoot    = 5
	noRepos      = 6
	runAgain     = 103
	notFound     = 104
	reposSkipped = 106
)

// Tool is a machine's zypper.
type Tool struct{ run pkgrun.Runner }

// New returns the zypper of a machine.
func New(machine pkgrun.Machine) Tool {
	return Tool{pkgrun.Runner{
		Machine:   machine,
		Locked:    []string{"System management is locked"},
		Transient: []string{"Error code: Connection failed", "Timeout exceeded", "HTTP response: 5", "HTTP response: 429"},
	}}
}

// Kind names the package manager.
func (Tool) Kind() host.PackageManager { return host.Zypper }

func command(arguments ...string) host.Command {
	return host.Command{Argv: append([]string{"zypper", "--non-interactive"}, arguments...)}
}

// unlessNews drops a status that only tells news, such as that a reboot is due or that a repository was left out.
func unlessNews(err error) error {
	failure, ok := errors.AsType[tool.Failure](err)
	if ok && (failure.Status >= 100 && failure.Status <= runAgain || failure.Status == reposSkipped) {
		return nil
	}
	return err
}

// Change runs zypper.
func (t Tool) Change(
	ctx context.Context, transaction host.Transaction, before *host.PackageDB, files map[string]string,
) error {
	lifted := lifted(transaction, before)
	err := t.Hold(ctx, lifted, false)
	if err == nil {
		err = t.change(ctx, transaction, before, files)
	}
	// zypper has updated itself, and left the rest. A second removal would not find its packages.
	if tool.Exited(err, runAgain) && !transaction.Action.Removes() {
		err = t.change(ctx, transaction, before, files)
	}
	err = unlessNews(err)
	if transaction.Action.Removes() && err == nil {
		return nil
	}
	return cmp.Or(err, t.Hold(context.WithoutCancel(ctx), lifted, true))
}

// lifted names the held packages that a transaction may change.
func lifted(transaction host.Transaction, before *host.PackageDB) (names []string) {
	for _, target := range transaction.Targets {
		if before.Held[target.Name] && transaction.ChangeHeld {
			names = append(names, target.Name)
		}
	}
	return names
}

func (t Tool) change(
	ctx context.Context, transaction host.Transaction, before *host.PackageDB, files map[string]string,
) error {
	if transaction.KeepOthers { // no option keeps zypper from replacing an obsolete package
		after, err := t.dryRun(ctx, transaction, before, before, files)
		if err != nil {
			return err
		}
		if err := transaction.Permits(before, after); err != nil {
			return err
		}
	}
	arguments, err := t.arguments(ctx, transaction, before, files)
	if err != nil {
		return err
	}
	zypper := command(arguments...)
	zypper.Env = transaction.Env
	zypper.Uninterruptible = !transaction.DownloadOnly
	_, err = t.run.Do(ctx, zypper)
	return err
}

// arguments spells a transaction, with more options for its verb.
func (t Tool) arguments(
	ctx context.Context, transaction host.Transaction, db *host.PackageDB, files map[string]string, more ...string,
) ([]string, error) {
	words := []string{"--no-refresh"}
	if transaction.SkipVerify {
		words = append(words, "--no-gpg-checks")
	}
	verb, err := t.verb(ctx, transaction)
	if err != nil {
		return nil, err
	}
	words = slices.Concat(words, verb, more)
	for _, target := range transaction.Targets {
		target, err := t.asPackage(ctx, target, db, transaction.Repositories)
		if err != nil {
			return nil, err
		}
		words = append(words, cmp.Or(files[target.Name], strings.TrimSuffix(target.Name+"="+target.Version, "=")))
	}
	return words, nil
}

// verb returns the command with its options.
func (t Tool) verb(ctx context.Context, transaction host.Transaction) ([]string, error) {
	var words []string
	option := func(wanted bool, names ...string) {
		if wanted {
			words = append(words, names...)
		}
	}
	from := transaction.Repositories
	switch transaction.Action {
	case host.Remove, host.Purge:
		return []string{"remove"}, nil
	case host.Autoremove, host.Autopurge:
		return nil, errors.New("zypper has no command that removes all unneeded packages")
	case host.Install:
		words = []string{"install"}
		option(transaction.AllowDowngrades, "--oldpackage")
		option(transaction.Reinstall, "--force")
		option(transaction.SkipVerify, "--allow-unsigned-rpm")
		option(from.From != "", "--allow-vendor-change")
	case host.DistUpgrade:
		if len(transaction.Targets) > 0 {
			return nil, errors.New("zypper's dist-upgrade takes no pkgs")
		}
		words = []string{"dist-upgrade"}
	default:
		words = []string{"update"}
	}
	if transaction.Action != host.Upgrade { // dependencies may then come from any repository
		for _, alias := range named(from) {
			words = append(words, "--from", alias)
		}
		from.From = ""
	}
	option(true, "--auto-agree-with-licenses")
	option(transaction.DownloadOnly, "--download-only")
	option(transaction.KeepVendor, "--no-allow-vendor-change")
	option(transaction.Recommends != nil && *transaction.Recommends, "--recommends")
	option(transaction.Recommends != nil && !*transaction.Recommends, "--no-recommends")
	chosen, err := t.choose(ctx, from)
	if err != nil {
		return nil, err
	}
	return chosen.around(words...), nil
}
