package git

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// Refs maps full names, such as refs/tags/v1, to object names. A name that ends in ^{} is a tag's commit.
type Refs map[string]string

// ParseRefs reads the output of ls-remote or show-ref.
func ParseRefs(output string) Refs {
	refs := Refs{}
	for line := range strings.Lines(output) {
		if words := strings.Fields(line); len(words) == 2 {
			refs[words[1]] = words[0]
		}
	}
	return refs
}

// LocalRefs lists the repository's own.
func (g Git) LocalRefs(ctx context.Context, view host.View) (Refs, error) {
	output, _, err := g.Find(ctx, view, "show-ref")
	return ParseRefs(output), err
}

// Below returns the rest of each name that starts with prefix, sorted.
func (r Refs) Below(prefix string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if rest, ok := strings.CutPrefix(name, prefix); ok && !strings.HasSuffix(name, "^{}") {
			names = append(names, rest)
		}
	}
	return names
}

// Commit returns the full name of a revision's commit, or "" if the repository lacks it.
func (g Git) Commit(ctx context.Context, view host.View, revision string) (string, error) {
	commit, _, err := g.Find(ctx, view, "rev-parse", "--quiet", "--verify", revision+"^{commit}")
	return commit, err
}

// Blocking returns the references below prefix that keep git from making some of these names there. A
// reference is a file, so rel and rel/1 exclude each other.
func (r Refs) Blocking(prefix string, names []string) (blocking []string) {
	wanted := map[string]bool{}
	folders := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
		for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	for _, name := range r.Below(prefix) {
		blocks := folders[name]
		for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
			blocks = blocks || wanted[folder]
		}
		if blocks {
			blocking = append(blocking, prefix+name)
		}
	}
	return blocking
}

// DeleteRefs takes full names.
func (g Git) DeleteRefs(ctx context.Context, h host.Host, names []string) error {
	if len(names) == 0 {
		return nil
	}
	for _, name := range names {
		g.stdin = append(g.stdin, "delete "+name+"\n")
	}
	_, err := g.Run(ctx, h, "update-ref", "--no-deref", "--stdin")
	return err
}

// WholeCommit is Commit, but also returns "" if a fetch was cut short before all of the commit had arrived.
func (g Git) WholeCommit(ctx context.Context, view host.View, revision string) (string, error) {
	commit, err := g.Commit(ctx, view, revision)
	if commit == "" {
		return "", err
	}
	const fatal = 128
	_, err = g.Ask(ctx, view, "rev-list", "--objects", "--quiet", commit, "--not", "--all")
	if tool.Exited(err, fatal) {
		return "", nil
	}
	return commit, err
}
