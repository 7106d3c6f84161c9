package project

import (
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/source/gitfs"
)

// fetch adds the roots of gitfs_remotes, and asks the remotes of the pillar.
func (p *Project) fetch(layout Layout) error {
	switch {
	case layout.NoGit:
		p.Pillar.Git.Freshness = gitfs.Never
	case layout.NoSources, layout.Offline:
		p.Pillar.Git.Freshness = gitfs.Cached
	case layout.OneOff:
		p.Pillar.Git.Freshness = gitfs.Available
	}
	if layout.NoSources || layout.NoGit {
		return nil
	}
	var faults diag.List
	files, err := p.remotes.Roots(p.Pillar.Git, p.Files)
	faults.Add(err)
	faults.Add(p.Pillar.Fetch())
	p.Files = files
	return faults.Err()
}

// Commits names those of the git remotes that have been read so far, in a line for each remote.
func (p *Project) Commits() []string { return p.Pillar.Git.Commits() }

// Remotes is Commits as one line, for the record of a run.
func (p *Project) Remotes() string { return strings.Join(p.Commits(), "; ") }
