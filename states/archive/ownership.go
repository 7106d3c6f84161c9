package archive

import (
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/archive"
	"gosalt/modules/file"
	"gosalt/states"
)

const allPresent = "All files in archive are already present"

// planOwnership is the plan for an archive that needs no extracting.
func (j *job) planOwnership(entries []archive.Entry, warnings []string) (states.Plan, error) {
	found, err := j.findStrays(j.view, entries)
	report := states.Report{Comment: allPresent, Warnings: append(warnings, found.warnings...)}
	if err != nil || len(found.paths) == 0 {
		return states.Plan{Preview: report}, err
	}
	report.Changes = value.NewDict().With("updated ownership", value.Bool(true))
	preview := report
	preview.Comment += ". Ownership would be updated on one or more files/directories."
	return states.Plan{
		Preview: preview,
		Apply:   func(_ context.Context, h host.Host) (states.Report, error) { return report, found.giveAway(h) },
	}, nil
}

// strays are the paths that lack the wanted owner.
type strays struct {
	view     host.FileView
	owner    host.Attrs
	paths    []stray
	warnings []string
}

type stray struct {
	path host.Path
	host.Info
}

// findStrays searches below the archive's top-level paths, as Salt does.
func (j *job) findStrays(view host.FileView, entries []archive.Entry) (found *strays, err error) {
	found = &strays{view: view, owner: j.owner}
	if j.owner == (host.Attrs{}) {
		return found, nil
	}
	destination, err := view.Resolve(j.Name)
	if err != nil {
		return found, err
	}
	tops := archive.Tops(entries)
	whole := slices.Contains(entries, archive.Entry{Path: ".", Kind: host.Dir})
	if only := string(j.EnforceOwnershipOn); only != "" {
		tops, whole = []string{only[len(j.Name):]}, false
	}
	if whole {
		info, err := host.OrAbsent(view.Lstat(destination))
		if err != nil {
			return found, err
		}
		found.check(destination, info)
	}
	for _, top := range tops {
		info, err := host.OrAbsent(view.Lstat(destination.Join(top)))
		if err == nil && info.Kind == host.Absent && j.EnforceOwnershipOn != "" {
			err = host.Missing("cannot enforce ownership on %s, which does not exist", j.EnforceOwnershipOn)
		}
		if err == nil {
			err = found.search(destination.Join(top), info)
		}
		if err != nil {
			return found, err
		}
	}
	found.spareShared()
	return found, nil
}

func (s *strays) search(path host.Path, info host.Info) error {
	s.check(path, info)
	if info.Kind != host.Dir {
		return nil
	}
	return file.Walk(s.view, path, func(member file.Member) error {
		s.check(member.Path, member.Info)
		return nil
	})
}

func (s *strays) check(path host.Path, info host.Info) {
	if _, drifted := file.Drift(info, s.owner); drifted && info.Kind != host.Absent {
		s.paths = append(s.paths, stray{path, info})
	}
}

// spareShared drops the files that also have a name outside the search.
func (s *strays) spareShared() {
	names := map[host.FileID]int{}
	for _, found := range s.paths {
		names[found.ID]++
	}
	s.paths = slices.DeleteFunc(s.paths, func(found stray) bool {
		shared := found.Kind != host.Dir && names[found.ID] < found.Links
		if shared {
			s.warnings = append(s.warnings, fmt.Sprintf("%s keeps its owner, since it has a hard link elsewhere", found.path))
		}
		return shared
	})
}

// giveAway works upwards, so that a folder changes hands only once its members have.
func (s *strays) giveAway(h host.Host) error {
	for _, found := range slices.Backward(s.paths) {
		if err := h.SetAttrs(found.path, host.Attrs{UID: s.owner.UID, GID: s.owner.GID, Only: found.ID}); err != nil {
			return err
		}
	}
	return nil
}
