package archive

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/modules/archive"
	"gosalt/modules/cp"
	"gosalt/states"
)

// The ends of a comment that say why an archive is extracted.
const (
	dueToAbsence      = ", due to absence of one or more files/dirs"
	dueToUpdate       = ", due to source_hash update"
	dueToInterruption = ", since the last extraction did not finish"
)

// job is one run of an Extracted.
type job struct {
	Extracted
	env               *states.Env
	view              host.View
	destinationExists bool
	// record is the journal's, which is zero if there is none.
	record  journal.Archive
	owner   host.Attrs
	source  *cp.File
	format  archive.Format
	options archive.Options
}

func (j *job) plan(ctx context.Context) (states.Plan, error) {
	current := journal.Archive{
		Destination: j.Name, Origin: journal.Fingerprint(j.source.URL), Selection: journal.Fingerprint(j.options.Selection()),
	}
	if settled, err := j.isSettled(ctx, &current); err != nil {
		return states.Plan{}, err
	} else if settled {
		return j.planOwnership(entriesOf(j.record), nil)
	}
	opened, err := j.open(ctx, &current)
	if err != nil {
		return states.Plan{}, err
	}
	defer opened.Close()
	comparison, err := archive.Inspect(j.view, j.Name, opened.Entries())
	if err != nil {
		return states.Plan{}, err
	}
	extraction := extraction{job: j, archive: opened, comparison: comparison, current: current}
	switch {
	case j.record.Unfinished:
		extraction.reason = dueToInterruption
	case comparison.Missing:
		extraction.reason = dueToAbsence
	case !j.Overwrite && len(comparison.Misfits) == 0:
		return j.planPresent(ctx, extraction)
	}
	return extraction.plan()
}

// isSettled reports whether the record is of this archive and its members exist. With a source_hash, that
// takes neither a download nor the archive. Where it learns the archive's digest, it puts that in current.
func (j *job) isSettled(ctx context.Context, current *journal.Archive) (bool, error) {
	if j.Overwrite || j.record.Unfinished || j.record.Selection != current.Selection {
		return false, nil
	}
	if unverified := j.source.Remote && j.source.Digest == (host.Digest{}) && !j.UseETag; unverified {
		if j.record.Origin != current.Origin {
			return false, nil
		}
	} else if err := j.identify(ctx, current); err != nil || j.record.Digest != current.Digest {
		return false, err
	}
	if j.SkipFilesListVerify {
		return true, nil
	}
	comparison, err := archive.Inspect(j.view, j.Name, entriesOf(j.record))
	return !comparison.Missing && len(comparison.Misfits) == 0, err
}

func (j *job) identify(ctx context.Context, current *journal.Archive) error {
	if current.Digest != "" {
		return nil
	}
	digest, err := j.source.Sum(ctx)
	current.Digest = digest.String()
	return err
}

// open fetches and checks the archive, and completes current.
func (j *job) open(ctx context.Context, current *journal.Archive) (*archive.Archive, error) {
	content, err := j.source.Content(ctx)
	if err == nil {
		err = j.identify(ctx, current)
	}
	if err != nil {
		return nil, err
	}
	opened, err := archive.Open(ctx, content, j.format, j.options)
	if err != nil {
		return nil, fmt.Errorf("cannot use the archive %s: %w", j.source, err)
	}
	switch {
	case len(opened.Members) == 0:
		err = fmt.Errorf("there is nothing to extract from %s", j.source)
	case j.EnforceToplevel && !opened.HasSingleTop():
		err = fmt.Errorf("the archive %s does not have a single top-level directory; set enforce_toplevel to False, and perhaps extract into a directory of its own", j.source)
	}
	if err != nil {
		opened.Close()
		return nil, err
	}
	listEntries(current, opened.Entries())
	return opened, nil
}

// planPresent is for an archive whose members all exist, although the record does not vouch for them.
func (j *job) planPresent(ctx context.Context, e extraction) (states.Plan, error) {
	var warnings []string
	outdated, err := j.isOutdated(ctx, e.current)
	if j.record.Digest == "" {
		outdated, warnings, err = j.compareUnrecorded(e.archive)
	}
	switch {
	case err != nil:
		return states.Plan{}, err
	case outdated && j.SourceHashUpdate:
		e.reason = dueToUpdate
		return e.plan()
	}
	plan, err := j.planOwnership(e.archive.Entries(), warnings)
	if !outdated {
		// Without a record the next release would go unnoticed.
		plan.Record = func(h host.Host) error { return j.env.Journal.SetArchive(h, j.env.ID, e.current) }
	}
	return plan, err
}

// isOutdated reports whether the record is of another archive, and not merely of another kind of hash.
func (j *job) isOutdated(ctx context.Context, current journal.Archive) (bool, error) {
	algorithm, _, recorded := strings.Cut(j.record.Digest, "=")
	if !recorded || strings.HasPrefix(current.Digest, algorithm+"=") {
		return recorded && current.Digest != j.record.Digest, nil
	}
	content, err := j.source.Content(ctx)
	if err != nil {
		return false, err
	}
	digest, err := host.DigestOf(content, algorithm)
	return digest.String() != j.record.Digest, err
}

// compareUnrecorded judges files that this state did not extract. One that differs is outdated if a state
// with another ID put it there. Otherwise it may have been edited, so it stays, as under Salt.
func (j *job) compareUnrecorded(opened *archive.Archive) (outdated bool, warnings []string, err error) {
	var differing []string
	for _, member := range opened.Members {
		if member.Kind != host.File {
			continue
		}
		same := false
		present, err := j.view.Content(j.Name.Join(member.Path))
		if err == nil {
			same, err = host.SameContent(present, member.Content)
		}
		if err != nil {
			return false, nil, err
		}
		if !same {
			differing = append(differing, member.Path)
		}
	}
	if differing == nil {
		return false, nil, nil
	}
	others := j.env.Journal.ExtractedByOthers(j.view, j.env.ID, j.Name)
	for _, name := range differing {
		if others[recordedName(name)] {
			return true, nil, nil
		}
	}
	return false, []string{fmt.Sprintf("%d of the files that were already in place differ from the archive, such as %s. They were left alone; apply once with overwrite to replace them.",
		len(differing), j.Name.Join(differing[0]))}, nil
}
