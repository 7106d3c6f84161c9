package zypper

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/pkgversion"
	"gosalt/internal/host/tool"
)

// Forecast has zypper make a dry run. zypper sees only the actual database, so its answer is laid over before.
func (t Tool) Forecast(
	ctx context.Context, transaction host.Transaction, actual, before *host.PackageDB, files map[string]string,
) (host.Forecast, error) {
	var doubt error
	if releases(transaction, actual, before) {
		doubt = errors.New("zypper cannot be asked what it would do without a lock that is still there")
	}
	if transaction.Action.Removes() && len(transaction.Targets) > 0 {
		unknown := func(target host.PackageTarget) bool { return !actual.Has(target) }
		transaction.Targets = slices.DeleteFunc(slices.Clone(transaction.Targets), unknown)
		if len(transaction.Targets) == 0 {
			return host.Forecast{After: before}, nil
		}
	}
	after, err := t.dryRun(ctx, transaction, actual, before, files)
	switch {
	case tool.Exited(err, needsRoot):
		return t.withoutResolver(ctx, transaction, before, err)
	case err != nil && doubt != nil:
		return host.Forecast{After: before, Doubt: errors.Join(doubt, err)}, nil
	case err != nil:
		return host.Forecast{}, err
	}
	return host.Forecast{After: after, Doubt: doubt}, nil
}

// releases reports whether a real run would have a lock less than the machine has.
func releases(transaction host.Transaction, actual, before *host.PackageDB) bool {
	lifted := lifted(transaction, before)
	for name := range actual.Held {
		if !before.Held[name] || slices.Contains(lifted, name) {
			return true
		}
	}
	return false
}

func (t Tool) dryRun(
	ctx context.Context, transaction host.Transaction, actual, before *host.PackageDB, files map[string]string,
) (*host.PackageDB, error) {
	transaction.DownloadOnly = false
	arguments, err := t.arguments(ctx, transaction, actual, files, "--dry-run")
	if err != nil {
		return nil, err
	}
	answer, err := t.ask(ctx, arguments...)
	if err != nil {
		return nil, err
	}
	after := before.Clone()
	for _, group := range answer.Summary.Groups {
		for _, member := range group.Members {
			member.apply(group.XMLName.Local, after, actual, transaction)
		}
	}
	followPatterns(after, before)
	return after, nil
}

func (s solvable) apply(action string, db, actual *host.PackageDB, transaction host.Transaction) {
	name := s.fullName()
	old, present := db.Installed[name]
	changed := host.Package{Versions: []string{s.Edition}, Provides: old.Provides}
	switch {
	case !s.isPackage():
	case action == "to-remove":
		db.Drop(name, s.Edition)
	case present && db.Held[name] && !transaction.Names(name): // by a lock that only the preview has
	case action == "to-install" && actual.Installed[name].Versions != nil: // beside the others, as a kernel is
		changed.Versions = append(changed.Versions, old.Versions...)
		slices.SortFunc(changed.Versions, pkgversion.RPM)
		changed.Versions = slices.Compact(changed.Versions)
		db.Put(name, changed)
	case action == "to-install" && (!present || transaction.Names(name)), action != "to-install" && present:
		db.Put(name, changed)
	}
}

// followPatterns lets each pattern go the way of its package.
func followPatterns(after, before *host.PackageDB) {
	for name := range before.Installed {
		if !strings.HasPrefix(name, host.PatternPrefix) || before.Provider(name) == "" {
			continue
		}
		after.Purge(name)
		if provider, kept := after.Installed[before.Provider(name)]; kept {
			after.Put(name, host.Package{Versions: provider.Versions})
		}
	}
}

// withoutResolver serves a user other than root, who can still list the newer versions.
func (t Tool) withoutResolver(
	ctx context.Context, transaction host.Transaction, before *host.PackageDB, refusal error,
) (host.Forecast, error) {
	if transaction.Action != host.Upgrade && transaction.Action != host.DistUpgrade {
		return host.Forecast{After: before, Doubt: refusal}, nil
	}
	among, err := t.choose(ctx, transaction.Repositories)
	if err != nil {
		return host.Forecast{}, err
	}
	updates, err := t.updates(ctx, among)
	if err != nil {
		return host.Forecast{}, err
	}
	after := before.Clone()
	for name, version := range updates {
		if !before.Held[name] && (len(transaction.Targets) == 0 || transaction.Names(name)) {
			after.Put(name, host.Package{Versions: []string{version}})
		}
	}
	return host.Forecast{After: after}, nil
}
