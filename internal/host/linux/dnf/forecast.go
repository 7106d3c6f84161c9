package dnf

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/rpm"
	"gosalt/internal/host/pkgversion"
	"gosalt/internal/host/tool"
)

// Forecast has dnf show a transaction, and declines it. dnf sees only the actual database, so its answer is
// laid over before.
func (t Tool) Forecast(ctx context.Context, transaction host.Transaction, actual, before *host.PackageDB, files map[string]string) (host.Forecast, error) {
	options, doubt := t.asHeld(transaction, actual, before)
	var specs []string
	for _, target := range transaction.Targets {
		if transaction.Action.Removes() && !actual.Has(target) {
			target.Version = ""
		}
		specs = append(specs, cmp.Or(files[target.Name], nevra(target)))
	}
	dnf := t.transaction(transaction, verb(transaction.Action), slices.Concat(options, specs))
	dnf.Argv[slices.Index(dnf.Argv, "--assumeyes")] = "--assumeno"
	table, err := t.run.Ask(ctx, dnf)
	switch {
	case tool.Said(err, "superuser privileges"):
		return t.withoutResolver(ctx, transaction, before, err)
	case err != nil && doubt != nil:
		return host.Forecast{After: before, Doubt: errors.Join(doubt, err)}, nil
	case err != nil && !tool.Said(err, "Operation aborted"):
		return host.Forecast{}, err
	}
	after := before.Clone()
	for _, one := range parseTable(table) {
		one.apply(after, actual, transaction)
	}
	if transaction.Action.Removes() {
		if err := t.dropDependants(ctx, transaction, actual, before, after); err != nil {
			return host.Forecast{}, err
		}
	}
	return host.Forecast{After: after, Doubt: doubt}, nil
}

// asHeld returns the options that make dnf keep to the holds of before, in place of its actual locks.
func (t Tool) asHeld(transaction host.Transaction, actual, before *host.PackageDB) (options []string, doubt error) {
	if transaction.Action.Removes() {
		return nil, nil
	}
	held := func(name string) bool {
		return before.Held[name] && (!transaction.ChangeHeld || !transaction.Names(name))
	}
	released := slices.ContainsFunc(slices.Collect(maps.Keys(actual.Held)), func(name string) bool { return !held(name) })
	switch {
	case released && t.isFive():
		doubt = errors.New("dnf 5 cannot be asked what it would do without a lock that is still there")
	case released:
		options = append(options, "--disableplugin=versionlock")
	}
	for _, name := range slices.Sorted(maps.Keys(before.Held)) {
		if held(name) && (released || !actual.Held[name]) && actual.Installed[name].Versions != nil {
			options = append(options, "--exclude="+name)
		}
	}
	return options, doubt
}

// withoutResolver serves a user other than root, who can still list the newer versions.
func (t Tool) withoutResolver(ctx context.Context, transaction host.Transaction, before *host.PackageDB, refusal error) (host.Forecast, error) {
	if verb(transaction.Action) != "upgrade" {
		return host.Forecast{After: before, Doubt: refusal}, nil
	}
	offers, err := t.repoquery(ctx, transaction.Repositories, "--upgrades")
	if err != nil {
		return host.Forecast{}, err
	}
	after := before.Clone()
	for name, offer := range offers {
		if !before.Held[name] && (len(transaction.Targets) == 0 || transaction.Names(name)) {
			after.Put(name, host.Package{Versions: []string{offer.Candidate}})
		}
	}
	return host.Forecast{After: after}, nil
}

// dropDependants removes the packages that only a preview has installed, and that require a removed one.
func (t Tool) dropDependants(ctx context.Context, transaction host.Transaction, actual, before, after *host.PackageDB) error {
	for {
		lost := before.Lost(after.Assuming(transaction))
		var foreseen []string
		for _, name := range after.Lost(actual) {
			foreseen = append(foreseen, nevra(host.PackageTarget{Name: name, Version: after.Installed[name].Version()}))
		}
		if len(lost) == 0 || len(foreseen) == 0 {
			return nil
		}
		query := append([]string{"--whatrequires=" + strings.Join(lost, ",")}, foreseen...)
		dependants, err := t.repoquery(ctx, transaction.Repositories, query...)
		count := len(after.Installed)
		for name := range dependants {
			after.Purge(name)
		}
		if err != nil || len(after.Installed) == count {
			return err
		}
	}
}

// row is a package in dnf's table of a transaction.
type row struct {
	// action is the first word of the row's heading, or "replacing".
	action        string
	name, version string
}

// parseTable reads the rows, of which dnf 4 breaks a long one after any column:
//
//	Installing:
//	 heir       noarch   2-1   updates   5.4 k
//	     replacing  old.noarch 1-1
func parseTable(table string) []row {
	table, _, _ = strings.Cut(table, "\nTransaction Summary")
	var cells [][]string
	heading := ""
	for line := range strings.Lines(table) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0:
		case line[0] != ' ':
			heading = strings.TrimSuffix(words[0], ":")
			cells = append(cells, nil) // no row goes on past a heading
		case words[0] == "replacing" && line[1] == ' ':
			cells = append(cells, words)
		case line[1] != ' ':
			cells = append(cells, append([]string{heading}, words...))
		case len(cells) > 0:
			cells[len(cells)-1] = append(cells[len(cells)-1], words...)
		}
	}
	var rows []row
	for _, words := range cells {
		if len(words) == 3 && words[0] == "replacing" && strings.Contains(words[1], ".") { // dnf 4's name.arch
			dot := strings.LastIndexByte(words[1], '.')
			words = []string{words[0], words[1][:dot], words[1][dot+1:], words[2]}
		}
		if len(words) >= 4 {
			rows = append(rows, row{action: words[0], name: rpm.FullName(words[1], words[2]), version: strings.TrimPrefix(words[3], "0:")})
		}
	}
	return rows
}

func (r row) apply(db, actual *host.PackageDB, transaction host.Transaction) {
	old, present := db.Installed[r.name]
	switch r.action {
	case "Installing":
		versions := []string{r.version}
		if actual.Installed[r.name].Versions != nil { // beside the others, as a kernel is
			versions = append(versions, old.Versions...)
			slices.SortFunc(versions, pkgversion.RPM)
		}
		if !present || actual.Installed[r.name].Versions != nil || transaction.Names(r.name) {
			db.Put(r.name, host.Package{Versions: slices.Compact(versions), Provides: old.Provides})
		}
	case "Upgrading", "Downgrading":
		if present {
			db.Put(r.name, host.Package{Versions: []string{r.version}, Provides: old.Provides})
		}
	case "Removing":
		if len(old.Versions) == 1 && len(actual.Installed[r.name].Versions) == 1 {
			r.version = old.Version() // a preview may have changed it
		}
		db.Drop(r.name, r.version)
	case "replacing":
		db.Drop(r.name, r.version)
	}
}
