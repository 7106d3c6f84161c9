package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// Passage is a checkout that was cut short.
type Passage struct {
	// From is empty if nothing was checked out before.
	From, To string
	// Back returns the work tree to From, in place of taking it on to To.
	Back bool
}

// change is a path in which two commits differ.
type change struct {
	path     string
	old, now entry
}

// entry is what a tree has at a path.
type entry struct{ mode, object string }

const absentMode, submoduleMode = "000000", "160000"

func (e entry) isFile() bool { return e.mode != absentMode && e.mode != submoduleMode }

// Repair gives the work tree and the index one side of a passage. It replaces only the files that git has
// written, in whole or in part, so a person's edits stay. It can itself be cut short and run again.
func (g Git) Repair(ctx context.Context, h host.Host, p Passage) error {
	empty, err := g.Ask(ctx, h, "hash-object", "-t", "tree", "/dev/null")
	if err != nil {
		return err
	}
	p.From = cmp.Or(p.From, empty)
	changes, err := g.changes(ctx, h, p)
	if err != nil {
		return err
	}
	index := Folder(h, g.Dir).Join("gosalt-index")
	scratch := g.With("GIT_INDEX_FILE=" + string(index))
	if err := scratch.removeWritten(ctx, h, p.To, changes); err != nil {
		return err
	}
	if err := scratch.writeMissing(ctx, h, p, changes); err != nil {
		return err
	}
	indexing := g
	for _, c := range changes {
		side := p.side(c)
		indexing.stdin = append(indexing.stdin, side.mode+" "+side.object+"\t"+c.path+"\x00")
	}
	if _, err := indexing.Run(ctx, h, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return errors.Join(g.refresh(ctx, h), h.Remove(index))
}

func (p Passage) side(c change) entry {
	if p.Back {
		return c.old
	}
	return c.now
}

// changes reads records of the form ":MODE MODE OBJECT OBJECT STATUS", each followed by its path.
func (g Git) changes(ctx context.Context, view host.View, p Passage) ([]change, error) {
	listing, err := g.Ask(ctx, view, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", p.From, p.To)
	if err != nil {
		return nil, err
	}
	var changes []change
	for pair := range slices.Chunk(records(listing), 2) {
		fields := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		if len(fields) != 5 || len(pair) != 2 {
			return nil, fmt.Errorf("cannot read git's record %q", pair)
		}
		changes = append(changes, change{path: pair[1], old: entry{fields[0], fields[2]}, now: entry{fields[1], fields[3]}})
	}
	return changes, nil
}

func records(listing string) []string {
	return strings.FieldsFunc(listing, func(char rune) bool { return char == 0 })
}

func (g Git) refresh(ctx context.Context, h host.Host) error {
	_, err := g.Run(ctx, h, "update-index", "-q", "--refresh")
	return err
}

// differing returns the paths at which the work tree does not have what a commit has. It overwrites the index.
func (g Git) differing(ctx context.Context, h host.Host, commit string) (map[string]bool, error) {
	if _, err := g.Run(ctx, h, "read-tree", commit); err != nil {
		return nil, err
	}
	if err := g.refresh(ctx, h); err != nil {
		return nil, err
	}
	listing, err := g.Ask(ctx, h, "diff-files", "-z", "--name-only", "--ignore-submodules")
	paths := map[string]bool{}
	for _, path := range records(listing) {
		paths[path] = true
	}
	return paths, err
}

func (g Git) removeWritten(ctx context.Context, h host.Host, commit string, changes []change) error {
	differing, err := g.differing(ctx, h, commit)
	if err != nil {
		return err
	}
	for _, c := range changes {
		info := g.look(h, c.path)
		written := c.now.isFile() && !differing[c.path]
		if !written && info.Kind == host.File {
			if written, err = g.isCutShort(ctx, h, c, info.Size); err != nil {
				return err
			}
		}
		if !written || info.Kind == host.Absent {
			continue
		}
		if err := h.Remove(g.Dir.Join(c.path)); err != nil {
			return err
		}
	}
	return nil
}

// look describes a path of the work tree. As to git, what lies beyond a link is absent.
func (g Git) look(view host.FileView, path string) host.Info {
	top, _ := view.Resolve(g.Dir) // an error leaves it empty, and so unequal
	place := top.Join(path)
	if parent, err := view.Resolve(place.Dir()); err != nil || parent != place.Dir() {
		return host.Info{}
	}
	info, _ := view.Lstat(place) // likewise what lies beneath a file
	return info
}

// isCutShort reports whether a file is the start of one of its two versions. Writes end at a whole block, which
// tells them from a person's removal of the last lines.
func (g Git) isCutShort(ctx context.Context, view host.View, c change, size int64) (bool, error) {
	const block = 512
	const compare = `git cat-file --filters --path="$1" "$2" | cmp -s -n "$3" - "./$1"`
	if size == 0 || size%block != 0 {
		return size == 0, nil
	}
	for _, version := range []entry{c.now, c.old} {
		if !version.isFile() {
			continue
		}
		command := g.command(askLimit, nil)
		command.Argv = []string{"sh", "-c", compare, "sh", c.path, version.object, strconv.FormatInt(size, 10)}
		if _, err := tool.Ask(ctx, view, command); !tool.Exited(err, 1) {
			return err == nil, err
		}
	}
	return false, nil
}

func (g Git) writeMissing(ctx context.Context, h host.Host, p Passage, changes []change) error {
	commit := p.To
	if p.Back {
		commit = p.From
	}
	if _, err := g.Run(ctx, h, "read-tree", commit); err != nil {
		return err
	}
	for _, c := range changes {
		kind := g.look(h, c.path).Kind
		if kind == host.Dir && p.side(c).isFile() && holdsNoFile(h, g.Dir.Join(c.path)) {
			if err := h.Remove(g.Dir.Join(c.path)); err != nil {
				return err
			}
			kind = host.Absent
		}
		if kind == host.Absent && p.side(c).mode != absentMode {
			g.stdin = append(g.stdin, c.path+"\x00")
		}
	}
	_, err := g.Run(ctx, h, "checkout-index", "-z", "--stdin")
	return err
}

func holdsNoFile(view host.FileView, dir host.Path) bool {
	members, err := host.Tree(view, dir, -1)
	return err == nil && !slices.ContainsFunc(members, func(member host.Member) bool { return member.Kind != host.Dir })
}
