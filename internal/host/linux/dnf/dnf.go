// Package dnf drives dnf and rpm.
package dnf

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/pkgrun"
)

// Tool is a machine's dnf.
type Tool struct{ run pkgrun.Runner }

// New returns the dnf of a machine.
func New(machine pkgrun.Machine) Tool {
	return Tool{pkgrun.Runner{
		Machine:   machine,
		Locked:    []string{"already locked by", "can't create transaction lock"},
		Transient: []string{"Curl error (6)", "Curl error (7)", "Curl error (28)", "Curl error (56)", "Status code: 5", "Status code: 429"},
	}}
}

// Kind names the package manager.
func (Tool) Kind() host.PackageManager { return host.DNF }

// command leaves the waiting for a lock to the Runner, since dnf's own has no limit.
func command(from host.Repositories, arguments ...string) host.Command {
	argv := []string{"dnf", "--assumeyes", "--setopt=exit_on_lock=True"}
	if from.From != "" {
		from.Disable, from.Enable = []string{"*"}, []string{from.From}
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
	option("--disableexcludes", from.DisableExcludes)
	option("--setopt", from.Settings...)
	if from.ReadOnly {
		argv = append(argv, "--cacheonly", "--setopt=*.skip_if_unavailable=True")
	}
	return host.Command{Argv: append(argv, arguments...)}
}

// Change runs dnf.
func (t Tool) Change(ctx context.Context, transaction host.Transaction, before *host.PackageDB, files map[string]string) error {
	var held, again, others []string
	for _, target := range transaction.Targets {
		if before.Held[target.Name] && transaction.ChangeHeld {
			held = append(held, target.Name)
		}
		if spec := cmp.Or(files[target.Name], nevra(target)); transaction.Reinstall && slices.Contains(before.Installed[target.Name].Versions, target.Version) {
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
	if verb(transaction.Action) == "remove" && err == nil {
		return nil
	}
	return cmp.Or(err, t.Hold(context.WithoutCancel(ctx), held, true))
}

func (t Tool) transact(ctx context.Context, transaction host.Transaction, verb string, specs []string) error {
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
	dnf := command(transaction.Repositories, append(arguments, specs...)...)
	dnf.Env = transaction.Env
	_, err := t.run.Do(ctx, dnf)
	return err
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
	for _, arch := range []string{".i686", ".i386", ".armv7hl", ".s390"} {
		if name, ok := strings.CutSuffix(target.Name, arch); ok {
			return name + "-" + target.Version + arch
		}
	}
	return target.Name + "-" + target.Version
}

// Hold uses dnf's versionlock plugin.
func (t Tool) Hold(ctx context.Context, names []string, hold bool) error {
	if len(names) == 0 {
		return nil
	}
	action := "delete"
	if hold {
		action = "add"
	}
	_, err := t.run.Do(ctx, command(host.Repositories{}, append([]string{"versionlock", action}, names...)...))
	return err
}
