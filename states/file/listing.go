package file

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/source/fileroots"
	"gosalt/modules/cp"
	"gosalt/states"
)

// listed is a file, folder or link that file.recurse copies.
type listed struct {
	relative string
	kind     host.Kind
	// url is a file's source, and target is a link's.
	url, target string
}

// listing is what is copied, each folder before its members.
type listing struct {
	entries []listed
	kinds   map[string]host.Kind
}

// place adds an entry with its folders, unless an earlier source has put something else there.
func (l *listing) place(entry listed) bool {
	if kind, taken := l.kinds[entry.relative]; taken {
		return kind == entry.kind
	}
	if !l.place(listed{relative: path.Dir(entry.relative), kind: host.Dir}) {
		return false
	}
	l.kinds[entry.relative] = entry.kind
	l.entries = append(l.entries, entry)
	return true
}

func (r *Recurse) list(env *states.Env) ([]listed, error) {
	all := &listing{kinds: map[string]host.Kind{".": host.Dir}}
	found := false
	for _, source := range r.Sources {
		saltenv, dir, _ := fileroots.ParseURL(source, env.Saltenv)
		members, err := env.Files.List(saltenv, dir)
		if err != nil {
			return nil, err
		}
		dir = strings.Trim(path.Clean("/"+dir), "/")
		if len(members) == 0 && !cp.HasDir(env.Files, saltenv, dir) {
			continue
		}
		if err := r.choose(members, dir, saltenv, all); err != nil {
			return nil, err
		}
		found = true
		if !r.Merge {
			break
		}
	}
	if !found {
		return nil, fmt.Errorf("the directory %s is %w in saltenv '%s'", strings.Join(r.Sources, ", "), fileroots.ErrNotFound, env.Saltenv)
	}
	return all.entries, nil
}

func (r *Recurse) choose(members []*fileroots.File, dir, saltenv string, chosen *listing) error {
	inLink := map[string]bool{}
	for _, member := range members {
		entry := r.entryOf(member, dir, saltenv)
		hidden := inLink[path.Dir(entry.relative)]
		inLink[entry.relative] = hidden || entry.kind == host.Symlink
		if hidden || entry.kind == host.Absent || r.MaxDepth != nil && strings.Count(entry.relative, "/") > *r.MaxDepth {
			continue
		}
		admitted, err := r.Admits(entry.relative)
		if err != nil {
			return err
		}
		if admitted {
			chosen.place(entry)
		}
	}
	return nil
}

// entryOf leaves the kind Absent for what is not copied in its own right.
func (r *Recurse) entryOf(member *fileroots.File, dir, saltenv string) listed {
	entry := listed{relative: strings.TrimPrefix(member.Path[len(dir):], "/")}
	switch {
	case member.Target != "" && r.KeepSymlinks:
		entry.kind = host.Symlink
		entry.target = member.Target
	case member.Info.Mode().IsRegular():
		entry.kind = host.File
		entry.url = "salt://" + member.Path + "?saltenv=" + url.QueryEscape(saltenv)
	case member.Info.IsDir() && r.IncludeEmpty:
		entry.kind = host.Dir
	}
	return entry
}
