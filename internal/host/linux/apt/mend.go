package apt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/deb822"
	"gosalt/internal/host/tool"
)

// mend configures what is unpacked, and has apt fetch what is torn or still missing. The scripts that
// were cut off may need the transaction's variables, such as one that accepts a licence.
func (t Tool) mend(ctx context.Context, transaction host.Transaction, files map[string]string) error {
	dpkg := command(slices.Concat([]string{"dpkg"}, configOptions(transaction), []string{"--configure", "--pending"})...)
	// It fails for a package whose dependencies were yet to be unpacked, which is for apt to do.
	if err := t.transact(ctx, dpkg, transaction); err != nil && !errors.As(err, new(tool.Failure)) {
		return err
	}
	db, err := t.Installed(ctx)
	if err != nil || len(db.Broken) == 0 {
		return err
	}
	repair := host.Transaction{
		Action: host.Mend, NewConfig: transaction.NewConfig, SkipVerify: transaction.SkipVerify,
		AllowDowngrades: transaction.AllowDowngrades, ChangeHeld: transaction.ChangeHeld,
	}
	repair.Targets = t.repairs(ctx, transaction, db, files)
	return t.transact(ctx, command(t.arguments(repair, files)...), transaction)
}

// repairs returns the packages to install again or anew. apt finds what is missing only while none is
// named, and unpacks a torn package only if it is, so it is asked first and then told all.
func (t Tool) repairs(ctx context.Context, transaction host.Transaction, db *host.PackageDB, files map[string]string) []host.PackageTarget {
	targets := map[string]host.PackageTarget{}
	torn := t.torn(db)
	for _, name := range torn {
		targets[name] = host.PackageTarget{Name: name, Version: db.Residual[name]}
	}
	if len(targets) == 0 {
		return nil
	}
	argv := slices.Insert(t.arguments(host.Transaction{Action: host.Mend}, nil), 1, append(withSources(files), "--simulate")...)
	simulation, _ := t.run.Ask(ctx, t.readOnly(argv, "")) // the repair itself reports what stands in the way
	_, incoming := t.follow(simulation, db, db)
	for _, missing := range incoming {
		name, version, _ := strings.Cut(missing, "=")
		targets[name] = host.PackageTarget{Name: name, Version: version}
	}
	broken := func(target host.PackageTarget) bool { return db.Broken[target.Name] }
	if transaction.Action == host.Install && slices.ContainsFunc(transaction.Targets, broken) { // it is the one that was cut off
		for _, target := range transaction.Targets {
			targets[target.Name] = target
			unpacked := db.Broken[target.Name] && db.Residual[target.Name] == target.Version
			if db.Has(target) || unpacked && !slices.Contains(torn, target.Name) { // apt cannot reinstall what only awaits configuring
				delete(targets, target.Name)
			}
		}
	}
	return slices.SortedFunc(maps.Values(targets), func(a, b host.PackageTarget) int { return strings.Compare(a.Name, b.Name) })
}

// torn names the packages that dpkg was unpacking. apt takes them for installed, unless it is told to reinstall them.
func (t Tool) torn(db *host.PackageDB) []string {
	if len(db.Broken) == 0 {
		return nil
	}
	status, _ := t.readStatus() // db has just come from it
	torn := map[string]bool{}
	for paragraph := range deb822.Paragraphs(status) {
		entry := readEntry(paragraph)
		torn[entry.fullName(db.Arch)] = strings.Contains(entry.status, " reinstreq ") || entry.status == "install ok half-installed"
	}
	maps.DeleteFunc(torn, func(_ string, is bool) bool { return !is })
	return slices.Sorted(maps.Keys(torn))
}

// isBusy reports whether a process holds dpkg's lock, so that what looks interrupted is still going on.
func (t Tool) isBusy() bool {
	lock, err := t.run.Stat(dpkgDir.Join("lock-frontend"))
	if err != nil {
		return false
	}
	locks, _ := host.ReadFile(t.run, "/proc/locks") // each names its file as major:minor:inode
	return strings.Contains(string(locks), fmt.Sprintf(":%d ", lock.ID.Inode))
}
