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
	repair := host.Transaction{Action: host.Mend, NewConfig: transaction.NewConfig, SkipVerify: transaction.SkipVerify}
	torn := t.torn(db)
	for _, name := range torn {
		target := host.PackageTarget{Name: name, Version: db.Residual[name]}
		own := slices.IndexFunc(transaction.Targets, func(target host.PackageTarget) bool { return target.Name == name })
		if own >= 0 {
			target = transaction.Targets[own]
		}
		repair.Targets = append(repair.Targets, target)
	}
	err = t.transact(ctx, command(arguments(repair, files)...), transaction)
	if len(torn) == 0 || !errors.As(err, new(tool.Failure)) {
		return err
	}
	// dpkg still has the old version of an upgrade, which may be gone, or no longer fit the rest.
	for i := range repair.Targets {
		repair.Targets[i].Version = ""
	}
	return t.transact(ctx, command(arguments(repair, files)...), transaction)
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
