package archive

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/internal/value"
	"gosalt/modules/archive"
	"gosalt/states"
)

// extraction is a job that has found that it must extract.
type extraction struct {
	*job
	archive    *archive.Archive
	comparison archive.Comparison
	// current is the record to keep.
	current journal.Archive
	reason  string
}

func (e extraction) plan() (states.Plan, error) {
	doomed, err := e.removals()
	if err == nil {
		err = e.checkSourceSurvives(doomed)
	}
	if err != nil {
		return states.Plan{}, err
	}
	comment := fmt.Sprintf("Archive %s would be extracted to %s", e.source, e.folder())
	if len(doomed) > 0 {
		comment += ", after cleaning destination path(s)"
	}
	return states.Plan{
		Preview: states.Report{Comment: comment + e.reason, Changes: e.describe(e.describeRemovals(doomed))},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			return e.apply(ctx, h, doomed)
		},
	}, nil
}

// folder is the destination as Salt prints it.
func (e extraction) folder() string { return strings.TrimSuffix(string(e.Name), "/") + "/" }

// removals returns the paths that must go first, or why the archive cannot be extracted.
func (e extraction) removals() (doomed []host.Path, err error) {
	names := e.comparison.Misfits
	switch {
	case e.CleanParent:
		names = []string{"."}
	case e.Clean:
		names = archive.Tops(e.archive.Entries())
	case len(e.comparison.Blocked) > 0:
		return nil, e.comparison.Obstruction(e.Name)
	case len(names) > 0 && !e.Force:
		return nil, fmt.Errorf("these paths in %s exist, but are of the incorrect type, such as a file in place of a directory; set force to remove them:\n- %s",
			e.Name, strings.Join(names, "\n- "))
	}
	for _, name := range names {
		info, err := host.OrAbsent(e.view.Lstat(e.Name.Join(name)))
		if err != nil {
			return nil, err
		}
		if info.Kind != host.Absent {
			doomed = append(doomed, e.Name.Join(name))
		}
	}
	return doomed, nil
}

func (e extraction) checkSourceSurvives(doomed []host.Path) error {
	if e.source.Local == "" || len(doomed) == 0 {
		return nil
	}
	source, err := e.view.Resolve(e.source.Local)
	if err != nil {
		return err
	}
	for _, path := range doomed {
		parent, err := e.view.Resolve(path.Dir())
		if err != nil {
			return err
		}
		if path.Holds(e.source.Local) || parent.Join(path.Base()).Holds(source) {
			return fmt.Errorf("removing %s would remove the archive %s before it is extracted; keep the archive elsewhere", path, e.source)
		}
	}
	return nil
}

func (e extraction) describeRemovals(removed []host.Path) *value.Dict {
	switch {
	case len(removed) == 0:
		return value.NewDict()
	case e.CleanParent:
		return value.NewDict().With("removed", value.Str(fmt.Sprintf("Directory %s was removed prior to the extraction", e.folder())))
	}
	return value.NewDict().With("removed", value.Strings(removed))
}

func (e extraction) createsDestination() bool { return !e.destinationExists || e.CleanParent }

func (e extraction) describe(changes *value.Dict) *value.Dict {
	if e.createsDestination() {
		changes.With("directories_created", value.Strings([]string{e.folder()}))
	}
	return changes.With("extracted_files", e.archive.Names(e.TrimOutput))
}

// begin marks the extraction as unfinished, and returns the folders that this or an earlier try has to make.
func (e extraction) begin(h host.Host) (map[string]bool, error) {
	made := map[string]bool{}
	for _, name := range e.comparison.NewDirs {
		made[name] = true
	}
	if e.record.Unfinished {
		for _, entry := range entriesOf(e.record) {
			made[entry.Path] = true
		}
	}
	if e.createsDestination() {
		made["."] = true
	}
	mark := journal.Archive{Destination: e.Name, Unfinished: true}
	for _, name := range slices.Sorted(maps.Keys(made)) {
		mark.Dirs = append(mark.Dirs, recordedName(name))
	}
	if err := e.env.Journal.SetArchive(h, e.env.ID, mark); err != nil {
		return nil, err
	}
	// After a power cut, no member may be on the disk without the mark.
	return made, h.Flush()
}

func (e extraction) apply(ctx context.Context, h host.Host, doomed []host.Path) (report states.Report, err error) {
	made, err := e.begin(h)
	if err != nil {
		return report, err
	}
	for i, path := range doomed {
		if err := h.Remove(path); err != nil {
			return states.Report{Changes: e.describeRemovals(doomed[:i])}, err
		}
	}
	report.Changes = e.describeRemovals(doomed)
	if err := host.MakeDirs(h, e.Name, host.Attrs{UID: e.owner.UID}); err != nil {
		return report, err
	}
	target := archive.Target{
		Dir: e.Name, Made: made, Owner: e.owner, OwnedPath: cmp.Or(host.Path(e.EnforceOwnershipOn), e.Name), Origin: e.source.Local,
	}
	if err := e.archive.Extract(ctx, h, target); err != nil {
		return report, err
	}
	e.describe(report.Changes)
	report.Warnings, err = e.finish(h, report.Changes)
	if err == nil {
		report.Comment = fmt.Sprintf("%s extracted to %s%s", e.source, e.folder(), e.reason)
	}
	return report, err
}

// finish records the extraction, and gives away what was in the archive's folders before.
func (e extraction) finish(h host.Host, changes *value.Dict) (warnings []string, err error) {
	// The record must not reach the disk before the members.
	if err := h.Flush(); err != nil {
		return nil, err
	}
	if e.comparison.Overlaps && !e.options.KeepsFiles() {
		if err := e.env.Journal.ForgetOverwritten(h, e.env.ID, e.current); err != nil {
			return nil, err
		}
	}
	if err := e.env.Journal.SetArchive(h, e.env.ID, e.current); err != nil {
		return nil, err
	}
	found, err := e.findStrays(h, e.archive.Entries())
	if err != nil || len(found.paths) == 0 {
		return found.warnings, err
	}
	changes.With("updated ownership", value.Bool(true))
	return found.warnings, found.giveAway(h)
}
