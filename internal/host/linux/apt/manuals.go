package apt

import (
	"context"
	"os"

	"gosalt/internal/host"
)

// man-db's trigger indexes the manuals after each transaction, and takes longer than all others together. It does
// nothing without this file, which stands for its debconf answer auto-update. dpkg's own way to put triggers off would
// have apt configure packages in another order, and so give their accounts other IDs.
const (
	indexesManuals = "/var/lib/man-db/auto-update"
	pausedManuals  = indexesManuals + ".paused-by-gosalt"
)

// PauseManuals keeps transactions from indexing the manuals, until ResumeManuals.
func (Tool) PauseManuals() { _ = os.Rename(indexesManuals, pausedManuals) } // most servers have no man-db

// ResumeManuals also serves after a run that was killed.
func (t Tool) ResumeManuals(ctx context.Context) error {
	if os.Rename(pausedManuals, indexesManuals) != nil {
		return nil //nolint:nilerr // it was not paused
	}
	if db, err := t.Installed(ctx); err != nil || db.Installed["man-db"].Version() == "" {
		return err
	}
	const script = "dpkg-trigger --no-await --by-package=man-db /usr/share/man && dpkg --triggers-only man-db"
	return t.transact(ctx, command("sh", "-c", script), host.Transaction{})
}
