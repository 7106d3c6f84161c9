package file

import (
	"errors"
	"io/fs"
	"path"

	"gosalt/internal/host"
	"gosalt/modules/cp"
	"gosalt/modules/file"
	"gosalt/states"
)

// spared is the set of paths that clean leaves. A path maps to true if all below it is left too.
type spared map[host.Path]bool

// add spares a path and the folders that hold it.
func (s spared) add(at host.Path, withMembers bool) {
	s[at] = s[at] || withMembers
	for at != "/" {
		at = at.Dir()
		if _, known := s[at]; known {
			return
		}
		s[at] = false
	}
}

// findStrays returns what clean removes from dir: the topmost paths that are not wanted, not excluded,
// not those of required states, and that hold none of these.
func findStrays(env *states.Env, dir host.Path, wanted []host.Path, exclude cp.Patterns) ([]host.Path, error) {
	if dir == "/" {
		return nil, errors.New(`refusing to clean "/"`)
	}
	keep := spared{}
	for _, at := range wanted {
		keep.add(at, false)
	}
	for _, requisite := range env.Requisites() {
		if err := keep.addRequisite(env, dir, requisite); err != nil {
			return nil, err
		}
	}
	if keep[dir] {
		return nil, nil
	}
	var members []host.Path
	err := file.Walk(env.View(), dir, func(member file.Member) error {
		if keep[member.Path] {
			return fs.SkipDir
		}
		excluded, err := exclude.Match(member.Relative)
		if excluded {
			keep.add(member.Path, false)
		}
		members = append(members, member.Path)
		return err
	})
	keep.add(dir, false)
	var strays []host.Path
	for _, member := range members {
		_, kept := keep[member]
		if _, parentKept := keep[member.Dir()]; parentKept && !kept {
			strays = append(strays, member)
		}
	}
	return strays, err
}

// addRequisite spares each path that a state keeps or edits with all below it, but only the files that a
// file.recurse copies.
func (s spared) addRequisite(env *states.Env, dir host.Path, requisite states.Requisite) error {
	if recurse, ok := requisite.State.(*Recurse); ok {
		return s.addCopies(env, recurse)
	}
	var names []string
	// A state that is named after a path looks after it. One such as mount.mounted says nothing of the members.
	isAboutDir := requisite.Module != "file" && path.Clean(requisite.Name) == string(dir)
	if !isAboutDir {
		names = append(names, requisite.Name)
	}
	for _, thing := range states.Owned(requisite.State) {
		names = append(names, thing.Place)
		if thing.Kind == host.FileThing && !isAboutDir {
			names = append(names, thing.Name)
		}
	}
	for _, name := range names {
		at, err := file.Name(name).On(env.View())
		if err == nil { // many names are no paths
			s.add(at, true)
		}
	}
	return nil
}

func (s spared) addCopies(env *states.Env, recurse *Recurse) error {
	at, err := recurse.Name.On(env.View())
	if err != nil {
		return err
	}
	listing, err := recurse.list(env)
	s.add(at, false)
	for _, entry := range listing {
		s.add(at.Join(entry.relative), false)
	}
	return err
}
