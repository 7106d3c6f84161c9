package undo

import (
	"errors"
	"maps"
	"slices"

	"gosalt/internal/host"
)

// What is as the run has left it must still stay if it belongs with something that does.

// spareHomes leaves a state's files and groups alone if its user is.
func (r *restorer) spareHomes() {
	spared := map[int]bool{}
	for _, next := range r.steps {
		if _, isUser := next.subject.(*user); isUser && errors.Is(next.err, ErrLeftAlone) {
			spared[next.state] = true
		}
	}
	r.steps = slices.DeleteFunc(r.steps, func(next *step) bool {
		kind := next.thing().Kind
		return spared[next.state] && (kind == host.FileThing || kind == host.GroupThing)
	})
}

// originOf follows a path to where the run has got its content from. What the run has made itself has none.
func (r *run) originOf(path host.Path) rawText {
	if known := r.byKey[string(path)]; known != nil {
		if kept := known.subject.(*file); kept.Origin != "" || kept.Kind == host.Absent {
			return kept.Origin
		}
	}
	return rawText(path)
}

// spareLastCopies leaves alone what the run has moved or copied from a path that does not get its content back.
func (r *restorer) spareLastCopies() {
	// A path that is spared does not get its own content back either.
	for more := true; more; {
		more = false
		for _, next := range r.steps {
			kept, isFile := next.subject.(*file)
			if !isFile {
				continue
			}
			if origin := within(r.gone, host.Path(kept.Origin)); origin != "" && next.err == nil && !next.done {
				next.err = leftAlone("it may be all that is left of " + string(origin))
			}
			if next.err != nil && kept.Kept && !r.gone[kept.path()] {
				r.gone[kept.path()] = true
				more = true
			}
		}
	}
}

// within returns the one of paths that is or holds path, or "".
func within(paths map[host.Path]bool, path host.Path) host.Path {
	for ; path != "" && path != path.Dir(); path = path.Dir() {
		if paths[path] {
			return path
		}
	}
	return ""
}

// spareWholes leaves all parts of a whole alone if one was changed since, or if a folder that is to go holds something new.
func (r *restorer) spareWholes() {
	for _, whole := range slices.Sorted(maps.Keys(r.wholes)) {
		states := r.wholes[whole]
		isPart := func(next *step) bool {
			part, isFile := next.subject.(*file)
			return isFile && whole.Holds(part.path()) && slices.Contains(states, next.state)
		}
		at := slices.IndexFunc(r.steps, func(next *step) bool { return isPart(next) && (next.err != nil || r.holdsStranger(next)) })
		if at < 0 {
			continue
		}
		cause := r.steps[at]
		all := &entry{subject: &file{Path: rawText(whole)}, state: cause.state}
		why := cause.err
		if why == nil || errors.Is(why, ErrLeftAlone) {
			why = leftAlone(cause.thing().Name + " was changed since")
		}
		r.steps = append(slices.DeleteFunc(r.steps, isPart), &step{entry: all, err: why})
	}
}

func (r *restorer) holdsStranger(next *step) bool {
	dir := next.subject.(*file)
	if info, _ := lstat(r, dir.path()); info.Kind != host.Dir || dir.Kind == host.Dir {
		return false
	}
	members, _ := r.ReadDir(dir.path()) // its removal fails likewise
	return slices.ContainsFunc(members, func(member host.Info) bool { return r.byKey[string(dir.path().Join(member.Name))] == nil })
}
