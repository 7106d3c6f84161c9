// Package dnf drives rpm, and dnf 4 or 5.
package dnf

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/pkgrun"
)

// Tool is a machine's dnf.
type Tool struct{ run pkgrun.Runner }

// New returns the dnf of a machine.
func New(machine pkgrun.Machine) Tool {
	return Tool{pkgrun.Runner{
		Machine: machine,
		Locked:  []string{"already locked by", "can't create transaction lock", "Failed to obtain rpm transaction lock"},
		Transient: []string{
			"Curl error (6)", "Curl error (7)", "Curl error (18)", "Curl error (28)", "Curl error (52)", "Curl error (56)", "Status code: 5", "Status code: 429",
		},
	}}
}

// Kind names the package manager.
func (Tool) Kind() host.PackageManager { return host.DNF }

// isFive reports whether the command dnf is dnf 5, which a machine can also have beside dnf 4.
func (t Tool) isFive() bool {
	dnf, _ := t.run.Stat("/usr/bin/dnf")
	five, err := t.run.Stat("/usr/bin/dnf5")
	return err == nil && five.ID == dnf.ID
}

// command leaves the waiting for a lock to the Runner, since dnf's own has no limit. dnf 5 takes the
// setting for that, and ignores it.
func (t Tool) command(from host.Repositories, arguments ...string) host.Command {
	argv := []string{"dnf", "--assumeyes", "--setopt=exit_on_lock=True"}
	if from.From != "" {
		from.Disable = []string{"*"}
		from.Enable = []string{from.From}
	}
	option := func(name string, values ...string) {
		for _, text := range values {
			if text != "" {
				argv = append(argv, name+"="+text)
			}
		}
	}
	option("--disablerepo", from.Disable...)
	option("--enablerepo", from.Enable...)
	switch {
	case !t.isFive():
		option("--disableexcludes", from.DisableExcludes)
	case from.DisableExcludes == "all":
		option("--setopt=disable_excludes", "*")
	default:
		option("--setopt=disable_excludes", from.DisableExcludes)
	}
	option("--setopt", from.Settings...)
	if from.ReadOnly {
		argv = append(argv, "--cacheonly", "--setopt=*.skip_if_unavailable=True")
	}
	return host.Command{Argv: append(argv, arguments...)}
}

// Change runs dnf.
func (t Tool) Change(ctx context.Context, transaction host.Transaction, before *host.PackageDB, files map[string]string) error {
	// A lock does not keep dnf from removing a package, and no option keeps it from replacing an obsolete one.
	if transaction.KeepOthers || transaction.Action.Removes() && len(before.Held) > 0 {
		forecast, err := t.Forecast(ctx, transaction, before, before, files)
		if err != nil {
			return err
		}
		if err := transaction.Permits(before, forecast.After); err != nil {
			return err
		}
	}
	var held, again, others []string
	for _, target := range transaction.Targets {
		if before.Held[target.Name] && transaction.ChangeHeld {
			held = append(held, target.Name)
		}
		spec := cmp.Or(files[target.Name], nevra(target))
		if transaction.Reinstall && slices.Contains(before.Installed[target.Name].Versions, target.Version) {
			again = append(again, spec)
		} else {
			others = append(others, spec)
		}
	}
	err := t.Hold(ctx, held, false)
	if err == nil && (len(others) > 0 || len(again) == 0) {
		err = t.transact(ctx, transaction, verb(transaction.Action), others)
	}
	if err == nil && len(again) > 0 {
		err = t.transact(ctx, transaction, "reinstall", again)
	}
	if transaction.Action.Removes() && err == nil {
		return nil
	}
	return cmp.Or(err, t.Hold(context.WithoutCancel(ctx), held, true))
}

func (t Tool) transact(ctx context.Context, transaction host.Transaction, verb string, specs []string) error {
	dnf := t.transaction(transaction, verb, specs)
	dnf.Uninterruptible = !transaction.DownloadOnly
	_, err := t.run.Do(ctx, dnf)
	return err
}

func (t Tool) transaction(transaction host.Transaction, verb string, specs []string) host.Command {
	arguments := []string{verb}
	if transaction.SkipVerify {
		arguments = append(arguments, "--nogpgcheck")
	}
	if transaction.DownloadOnly {
		arguments = append(arguments, "--downloadonly")
	}
	if transaction.Recommends != nil {
		arguments = append(arguments, fmt.Sprint("--setopt=install_weak_deps=", *transaction.Recommends))
	}
	dnf := t.command(transaction.Repositories, append(arguments, specs...)...)
	dnf.Env = transaction.Env
	return dnf
}

func verb(action host.PackageAction) string {
	switch action {
	case host.Install:
		return "install"
	case host.Remove, host.Purge:
		return "remove"
	case host.Autoremove, host.Autopurge:
		return "autoremove"
	}
	return "upgrade"
}

// nevra puts the version between a name and its architecture: glibc-2.34-1.i686.
func nevra(target host.PackageTarget) string {
	if target.Version == "" {
		return target.Name
	}
	name, arch := host.CutRPMArch(target.Name)
	return name + "-" + target.Version + arch
}
