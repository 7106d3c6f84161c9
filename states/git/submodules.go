package git

import (
	"context"
	"io/fs"
	"strings"

	"gosalt/internal/host"
	"gosalt/modules/git"
)

// submodule is one that git submodule update acts on.
type submodule struct {
	// parent is git in the work tree that holds it, to which path is relative.
	parent     git.Git
	name, path string
	// have is the commit that is checked out, if any, and stale says that parent records another.
	have  string
	stale bool
}

func (s submodule) dir() host.Path { return s.parent.Dir.Join(s.path) }

// submodulesOf reads lines of a mark, a commit and a path, and then a description in brackets if the submodule
// is checked out.
func submodulesOf(ctx context.Context, view host.View, g git.Git) ([]submodule, error) {
	if _, err := view.Stat(g.Dir.Join(".gitmodules")); err != nil {
		return nil, nil
	}
	status, err := g.Ask(ctx, view, "submodule", "status")
	if err != nil {
		return nil, err
	}
	names, err := submoduleNames(ctx, view, g)
	var found []submodule
	for line := range strings.Lines(status) {
		mark := line[0]
		commit, path, _ := strings.Cut(strings.TrimSuffix(line[1:], "\n"), " ")
		if description := strings.LastIndex(path, " ("); names[path] == "" && description >= 0 {
			path = path[:description]
		}
		if mark == '-' {
			commit = ""
		}
		if fs.ValidPath(names[path]) {
			found = append(found, submodule{parent: g, name: names[path], path: path, have: commit, stale: mark == '-' || mark == '+'})
		}
	}
	return found, err
}

// submoduleNames maps paths to names. It leaves out those with "update = none".
func submoduleNames(ctx context.Context, view host.View, g git.Git) (map[string]string, error) {
	listing, _, err := g.Find(ctx, view, "config", "--file=.gitmodules", "--null", "--get-regexp", `^submodule\.`)
	names := map[string]string{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		key, path, isPath := strings.Cut(entry, ".path\n")
		if isPath && !strings.Contains("\x00"+listing, "\x00"+key+".update\nnone\x00") {
			names[path] = strings.TrimPrefix(key, "submodule.")
		}
	}
	return names, err
}

func hasStaleSubmodule(ctx context.Context, view host.View, g git.Git) (bool, error) {
	all, err := submodulesOf(ctx, view, g)
	if err != nil {
		return false, err
	}
	for _, module := range all {
		if module.stale {
			return true, nil
		}
		if stale, err := hasStaleSubmodule(ctx, view, g.At(module.dir())); stale || err != nil {
			return stale, err
		}
	}
	return false, nil
}

// updateSubmodules takes them one at a time, so that the journal knows which one a kill has hit.
func (f *following) updateSubmodules(ctx context.Context, h host.Host, g git.Git) error {
	all, err := submodulesOf(ctx, h, g)
	if err != nil {
		return err
	}
	for _, module := range all {
		if err := module.followMove(ctx, h); err != nil {
			return err
		}
		if err := f.updateSubmodule(ctx, h, module); err != nil {
			return err
		}
		if err := f.updateSubmodules(ctx, h, g.At(module.dir())); err != nil {
			return err
		}
	}
	return nil
}

func (f *following) updateSubmodule(ctx context.Context, h host.Host, module submodule) error {
	if !module.stale {
		return nil
	}
	wanted, err := module.parent.Ask(ctx, h, "rev-parse", ":0:"+module.path)
	if err != nil {
		return err
	}
	c := checkout{Dir: module.dir(), From: module.have, To: wanted}
	folder := git.Folder(h, module.parent.Dir).Join("modules/" + module.name)
	if _, err := h.Lstat(folder); err != nil && !git.IsRepository(h, c.Dir, false) {
		c.NewFolder = folder
	}
	return f.moveFiles(ctx, h, c, module.parent, "submodule", "update", "--init", "--", ":(literal)"+module.path)
}

// followMove gives a submodule the URL that .gitmodules has now, if it has one that the file had earlier.
// Any other is somebody's choice, such as a mirror.
func (s submodule) followMove(ctx context.Context, h host.Host) error {
	current, found, err := s.parent.Find(ctx, h, "config", "--get", "submodule."+s.name+".url")
	if !found {
		return err
	}
	history, err := s.parent.Ask(ctx, h, "log", "--patch", "-m", "--no-color", "--no-ext-diff", "--format=", "--", ".gitmodules")
	if err != nil {
		return err
	}
	for line := range strings.Lines(history) {
		key, url, _ := strings.Cut(strings.TrimPrefix(line, "-"), "=")
		url = strings.Trim(url, " \t\r\n\"")
		isRelative := strings.HasPrefix(url, ".")
		if strings.TrimSpace(key) == "url" && (current == url || isRelative && strings.HasSuffix(current, strings.TrimLeft(url, "./"))) {
			_, err = s.parent.Run(ctx, h, "submodule", "sync", "--", ":(literal)"+s.path)
			break
		}
	}
	return err
}
