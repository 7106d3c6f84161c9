package file

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
)

// Recursion is the recurse argument of file.directory.
type Recursion []string

func (r *Recursion) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	if err := args.Decode((*[]string)(r), given); err != nil {
		return err
	}
	for _, word := range *r {
		if !slices.Contains([]string{"user", "group", "mode", "ignore_files", "ignore_dirs", "silent"}, word) {
			return fmt.Errorf("%s is none of user, group, mode, ignore_files, ignore_dirs and silent", word)
		}
	}
	if slices.Contains(*r, "ignore_files") && slices.Contains(*r, "ignore_dirs") {
		return errors.New("ignore_files and ignore_dirs together leave nothing to change")
	}
	return nil
}

// inside returns the attributes that recurse gives to folders and to all else.
func (d *Directory) inside(top host.Attrs) (dirs, others host.Attrs) {
	if slices.Contains(d.Recurse, "user") {
		dirs.UID = top.UID
	}
	if slices.Contains(d.Recurse, "group") {
		dirs.GID = top.GID
	}
	others = dirs
	if slices.Contains(d.Recurse, "mode") {
		dirs.Mode = d.DirMode
		others.Mode = cmp.Or(d.FileMode, d.DirMode)
	}
	if slices.Contains(d.Recurse, "ignore_dirs") {
		dirs = host.Attrs{}
	}
	if slices.Contains(d.Recurse, "ignore_files") {
		others = host.Attrs{}
	}
	return dirs, others
}

// planInside plans recurse. It never changes what a link leads to, nor a file that also has a name outside
// the tree: whoever can write to the tree could otherwise have any file of the node handed over.
func (d *Directory) planInside(view host.View, dir host.Path, top host.Attrs, work *tending) error {
	dirs, others := d.inside(top)
	if dirs == (host.Attrs{}) && others == (host.Attrs{}) {
		return nil
	}
	depth := -1
	if d.MaxDepth != nil {
		depth = max(*d.MaxDepth, 0)
	}
	if depth == 0 {
		return nil
	}
	members, err := host.Tree(view, dir, depth)
	for _, member := range members {
		switch {
		case work.removed[member.Path], work.removed[member.Path.Dir()]:
			work.removed[member.Path] = true
		case member.Kind == host.Symlink && d.FollowSymlinks:
		case member.Kind == host.Dir:
			work.set(member.Path, member.Info, dirs)
		case !member.Shared:
			work.set(member.Path, member.Info, others)
		default:
			if _, drifted := file.Drift(member.Info, others); drifted {
				work.warnings = append(work.warnings, fmt.Sprintf("%s was left alone: it is a hard link to a file outside %s", member.Path, dir))
			}
		}
	}
	return err
}
