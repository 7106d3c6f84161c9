package apt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// wantsMending reports whether apt has refused to work because of what a killed dpkg left.
func wantsMending(err error, db *host.PackageDB) bool {
	return tool.Said(err, "dpkg was interrupted") || len(db.Broken) > 0 && tool.Said(err, "--fix-broken")
}

// mend configures what is unpacked, and has apt fetch what is half there or still missing. The scripts that
// were cut off may need the transaction's variables, such as one that accepts a licence.
func (t Tool) mend(ctx context.Context, transaction host.Transaction) error {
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
	return t.transact(ctx, command(arguments(repair, nil)...), transaction)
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
