package git

import (
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// IsRepository reports whether dir is the top of a repository of the given kind.
func IsRepository(view host.FileView, dir host.Path, bare bool) bool {
	has := func(name string) bool {
		_, err := view.Stat(dir.Join(name))
		return err == nil
	}
	if bare {
		return has("HEAD") && has("objects")
	}
	return has(".git")
}

// Folder returns where git keeps the repository whose top is dir. That of a submodule or a linked work tree
// is named by the file .git; see gitrepository-layout(5).
func Folder(view host.FileView, dir host.Path) host.Path {
	if IsRepository(view, dir, true) && !IsRepository(view, dir, false) {
		return dir
	}
	text, _ := host.ReadFile(view, dir.Join(".git")) // mostly a folder
	named, isLink := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: ")
	if !isLink {
		return dir.Join(".git")
	}
	if absolute, err := host.ParsePath(named); err == nil {
		return absolute
	}
	return dir.Join(named)
}

// Repository is what a state of a simulation has made of one, which git cannot be asked about.
type Repository struct {
	// New marks one that only the simulation has.
	New        bool   `json:"new,omitempty"`
	Bare       bool   `json:"bare,omitempty"`
	Submodules bool   `json:"submodules,omitempty"`
	Remote     string `json:"remote,omitempty"`
	URL        string `json:"url,omitempty"`
	Rev        string `json:"rev,omitempty"`
	Branch     string `json:"branch,omitempty"`
}

// Repositories are named by their folders. A real machine has no such records.
func Repositories() record.Kind[Repository] {
	none := func(context.Context, *minion.Env, string) (*Repository, error) { return nil, nil }
	return record.Kind[Repository]{Name: "git repository", Get: none}
}

// settings returns those of a new repository that states are likely to ask for.
func (r Repository) settings() map[string][]string {
	settings := map[string][]string{"core.repositoryformatversion": {"0"}, "core.filemode": {"true"}, "core.bare": {"false"}}
	if r.Bare {
		settings["core.bare"] = []string{"true"}
	}
	if r.URL != "" {
		settings["remote."+r.Remote+".url"] = []string{r.URL}
	}
	return settings
}
