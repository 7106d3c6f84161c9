package git

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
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
