package git

import (
	"context"
	"path"
	"strings"

	"gosalt/internal/host"
)

// modulesAreStale reports whether git submodule update has anything to do. A line of the status is a mark,
// a commit and a path, and then a description in brackets if the submodule is checked out.
func (f *following) modulesAreStale(ctx context.Context, view host.View) (bool, error) {
	status, err := f.git.Ask(ctx, view, "submodule", "status", "--recursive")
	if err != nil {
		return false, err
	}
	for line := range strings.Lines(status) {
		if line[0] != '-' && line[0] != '+' {
			continue
		}
		_, module, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if description := strings.LastIndex(module, " ("); line[0] == '+' && description >= 0 {
			module = module[:description]
		}
		if skipped, err := f.skipsModule(ctx, view, module); err != nil || !skipped {
			return true, err
		}
	}
	return false, nil
}

// skipsModule reports whether the nearest .gitmodules above a submodule gives it "update = none".
func (f *following) skipsModule(ctx context.Context, view host.View, module string) (bool, error) {
	owner := path.Dir(module)
	for ; owner != "."; owner = path.Dir(owner) {
		if _, err := view.Stat(f.Target.Join(owner).Join(".gitmodules")); err == nil {
			break
		}
	}
	listing, _, err := f.git.Find(ctx, view, "config", "--file="+path.Join(owner, ".gitmodules"), "--null", "--get-regexp", `^submodule\.`)
	for entry := range strings.SplitSeq(listing, "\x00") {
		if name, folder, ok := strings.Cut(entry, ".path\n"); ok && path.Join(owner, folder) == module {
			return strings.Contains("\x00"+listing, "\x00"+name+".update\nnone\x00"), err
		}
	}
	return false, err
}
