package project

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/afero"

	"gosalt/internal/minion/journal"
	"gosalt/internal/source/gitfs"
)

// GitCheckout returns the project's folder or, with Salt's configuration, its first file root on the disk.
func (p *Project) GitCheckout() (gitfs.Checkout, bool) {
	if _, onDisk := p.Fs.(*afero.OsFs); !onDisk {
		return gitfs.Checkout{}, false
	}
	for _, root := range p.Files.All() {
		if (p.isMinion || p.IsMaster()) && root.Fs == p.Fs {
			return gitfs.CheckoutOf(root.Dir)
		}
	}
	return gitfs.CheckoutOf(p.Config.Dir)
}

// Revision asks git. It is zero without a checkout, a commit or git.
func (p *Project) Revision(ctx context.Context) journal.Revision {
	checkout, found := p.GitCheckout()
	if !found {
		return journal.Revision{}
	}
	commit, made, err := checkout.Head(ctx)
	if err != nil {
		return journal.Revision{}
	}
	// A tree that git cannot read is not known to be clean.
	dirty, err := checkout.Dirty(ctx)
	return journal.Revision{Commit: commit, Committed: made, Dirty: dirty || err != nil}
}

// RecalledRevision is Revision for a run on this machine. It starts no git if nothing has changed since the last.
func (p *Project) RecalledRevision(ctx context.Context) journal.Revision {
	checkout, found := p.GitCheckout()
	if !found {
		return journal.Revision{}
	}
	fingerprint := checkout.Fingerprint()
	known, recalled := journal.Open(p.Config.StateDir()).Recall(p.ThisMachine(), fingerprint)
	if fingerprint != "" && recalled {
		return known
	}
	revision := p.Revision(ctx)
	if revision.Commit != "" {
		revision.Fingerprint = fingerprint
	}
	return revision
}

// UserDir returns where the user's commands keep what they learn as the project's controller.
func (p *Project) UserDir() (string, error) {
	home, err := os.UserHomeDir()
	state := os.Getenv("XDG_STATE_HOME")
	if err != nil && state == "" {
		return "", err
	}
	folder := sha256.Sum256([]byte(p.Config.Locate(".")))
	return filepath.Join(cmp.Or(state, home+"/.local/state"), "gosalt", fmt.Sprintf("%.8x", folder)), nil
}
