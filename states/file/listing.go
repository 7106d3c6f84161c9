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

// list returns what is copied, each folder before its members.
func (r *Recurse) list(env *states.Env) ([]listed, error) {
	for _, source := range r.Sources {
		saltenv, dir, _ := fileroots.ParseURL(source, env.Saltenv)
		members, err := env.Files.List(saltenv, dir)
		if err != nil {
			return nil, err
		}
		if dir = strings.Trim(path.Clean("/"+dir), "/"); len(members) > 0 || cp.HasDir(env.Files, saltenv, dir) {
			return r.choose(members, dir, saltenv)
		}
	}
	return nil, fmt.Errorf("the directory %s is %w in saltenv '%s'", strings.Join(r.Sources, ", "), fileroots.ErrNotFound, env.Saltenv)
}

func (r *Recurse) choose(members []*fileroots.File, dir, saltenv string) (listing []listed, err error) {
	placed, inLink := map[string]bool{".": true}, map[string]bool{}
	var place func(listed)
	place = func(entry listed) {
		if !placed[entry.relative] {
			place(listed{relative: path.Dir(entry.relative), kind: host.Dir})
			placed[entry.relative], listing = true, append(listing, entry)
		}
	}
	for _, member := range members {
		entry := r.entryOf(member, dir, saltenv)
		hidden := inLink[path.Dir(entry.relative)]
		inLink[entry.relative] = hidden || entry.kind == host.Symlink
		if hidden || entry.kind == host.Absent || r.MaxDepth != nil && strings.Count(entry.relative, "/") > *r.MaxDepth {
			continue
		}
		admitted, err := r.Admits(entry.relative)
		if err != nil {
			return nil, err
		}
		if admitted {
			place(entry)
		}
	}
	return listing, nil
}

// entryOf leaves the kind Absent for what is not copied in its own right.
func (r *Recurse) entryOf(member *fileroots.File, dir, saltenv string) listed {
	entry := listed{relative: strings.TrimPrefix(member.Path[len(dir):], "/")}
	switch {
	case member.Target != "" && r.KeepSymlinks:
		entry.kind, entry.target = host.Symlink, member.Target
	case member.Info.Mode().IsRegular():
		entry.kind, entry.url = host.File, "salt://"+member.Path+"?saltenv="+url.QueryEscape(saltenv)
	case member.Info.IsDir() && r.IncludeEmpty:
		entry.kind = host.Dir
	}
	return entry
}
