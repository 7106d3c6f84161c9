package undo

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gosalt/internal/host"
)

// What a program writes is kept before it starts. What it has added is found when its state ends.

// keepPaths keeps all of the paths or, if together they are too large, none. whole may be empty.
func (r *Recording) keepPaths(whole host.Path, paths []host.Path) {
	if whole != "" {
		paths = r.joinWhole(whole, paths)
	}
	var trees []tree
	var size int64
	for _, path := range paths {
		found := r.survey(path)
		trees = append(trees, found)
		size += found.size
		// Programs' folders must leave room for the rest of the run.
		isLarge := (whole != "" || found.Kind == host.Dir) && size > min(maxFile, r.room()/2)
		if found.isEndless || isLarge {
			r.loseTree(cmp.Or(whole, path))
			return
		}
	}
	for _, found := range trees {
		r.list(found)
	}
	for _, found := range trees {
		r.keepFolders(whole, found.path.Dir())
	}
}

// foreseePaths has a preview warn of those that are too large.
func (r *Recording) foreseePaths(thing host.Thing, describe func() (host.Reversal, error)) {
	if thing.Kind != host.FileThing {
		return
	}
	if reversal, err := describe(); err == nil {
		r.keepPaths(reversal.Whole, reversal.Paths)
	}
}

// joinWhole adds the parts that earlier states have named, since a program may add to any.
func (r *Recording) joinWhole(whole host.Path, parts []host.Path) []host.Path {
	r.recorder.mutex.Lock()
	defer r.recorder.mutex.Unlock()
	parts = slices.Concat(r.recorder.parts[whole], parts)
	slices.Sort(parts)
	r.recorder.parts[whole] = slices.Compact(parts)
	r.recorder.write(r.state, line{Whole: rawText(whole)}, nil)
	return r.recorder.parts[whole]
}

// keepFolders keeps those between a whole and its part, which the program may remove once they are empty.
func (r *Recording) keepFolders(whole, dir host.Path) {
	for ; whole != "" && dir != whole && whole.Holds(dir); dir = dir.Dir() {
		r.keepPath(dir, change{want: anything})
	}
}

// list keeps a path that a program may make or fill, with the missing folders on the way to it.
func (r *Recording) list(found tree) {
	if parent, err := lstat(r.Host, found.path.Dir()); err == nil && parent.Kind == host.Absent {
		r.list(tree{path: found.path.Dir()})
	}
	if r.isListed(found.path) {
		return
	}
	r.keepSurveyed(found, change{want: anything, listed: true})
	if r.listed == nil {
		r.listed = map[host.Path]host.Path{}
	}
	r.listed[r.withoutLinks(found.path)] = found.path
}

// listLinks is list for a folder in which a program only makes and removes links.
func (r *Recording) listLinks(dir host.Path) {
	found := r.survey(dir)
	if found.isEndless || found.Kind != host.Dir {
		return
	}
	found.members = slices.DeleteFunc(found.members, func(member host.Member) bool {
		if member.Kind == host.File && !r.knows(&file{Path: rawText(member.Path)}) {
			r.keepInfo(member.Path, member.Info, change{})
		}
		return member.Kind == host.File
	})
	r.list(found)
}

func (r *Recording) withoutLinks(path host.Path) host.Path {
	if dir, err := r.Resolve(path.Dir()); err == nil {
		return dir.Join(path.Base())
	}
	return path
}

// isListed reports whether the log has all that was at a path before the state's programs.
func (r *Recording) isListed(path host.Path) bool {
	if len(r.listed) == 0 {
		return false
	}
	for path = r.withoutLinks(path); path != path.Dir(); path = path.Dir() {
		if r.listed[path] != "" {
			return true
		}
	}
	return false
}

// discover adds what the programs have made. Later it could no longer be told from a service's data.
func (r *Recording) discover() {
	r.recorder.mutex.Lock()
	defer r.recorder.mutex.Unlock()
	for _, path := range slices.Sorted(maps.Values(r.listed)) {
		if top := r.recorder.run.byKey[string(path)]; top != nil {
			for _, made := range r.recorder.run.newMembers(r.Host, top, time.Now().Add(time.Hour)) {
				r.recorder.write(r.state, made, nil)
			}
			r.recorder.write(r.state, line{File: &file{Path: rawText(path)}}, nil)
		}
	}
	r.listed = nil
}
