package file

import (
	"errors"
	"io/fs"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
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
// not those of required file states, and that hold none of these.
func findStrays(env *states.Env, dir host.Path, wanted []host.Path, exclude cp.Patterns) ([]host.Path, error) {
	if dir == "/" {
		return nil, errors.New(`refusing to clean "/"`)
	}
	keep := spared{}
	for _, at := range wanted {
		keep.add(at, false)
	}
	for _, requisite := range env.Requisites {
		if err := keep.addRequisite(env, *requisite); err != nil {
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

// addRequisite spares the path of a file state with all below it, but only the files that a file.recurse copies.
func (s spared) addRequisite(env *states.Env, requisite states.Declaration) error {
	if requisite.Module != "file" {
		return nil
	}
	at, err := file.Name(requisite.Name).On(env.View())
	if err != nil {
		return nil // such as the name of a file.accumulated, which is no path
	}
	if requisite.Function != "recurse" {
		s.add(at, true)
		return nil
	}
	var recurse Recurse
	if _, err := args.BindKnown(&recurse, value.Args{Keywords: requisite.Arguments.Copy().With("name", value.Str(at))}); err != nil {
		return err
	}
	listing, err := recurse.list(env)
	s.add(at, false)
	for _, entry := range listing {
		s.add(at.Join(entry.relative), false)
	}
	return err
}
