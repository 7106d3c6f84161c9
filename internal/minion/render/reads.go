package render

import (
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/minion"
)

// Reads reports whether a file template, or one that it loads, names a variable in any of its branches.
// It is not sure where a template cannot be found without running it.
func Reads(env *minion.Env, source *diag.Source, variable string) (reads, sure bool) {
	sure = source != nil
	for queue, next := []*diag.Source{source}, 0; source != nil && next < len(queue); next++ {
		for _, tag := range jinja.Index(queue[next], jinja.DefaultSyntax()) {
			if slices.ContainsFunc(tag.Reads, func(name jinja.Name) bool { return name.Variable == variable }) {
				return true, true
			}
			if tag.Loads == "" && !tag.Computed {
				continue
			}
			loaded := sourceAt(env, tag.Loads)
			sure = sure && loaded != nil
			if loaded != nil && !slices.Contains(queue, loaded) {
				queue = append(queue, loaded)
			}
		}
	}
	return false, sure
}

func sourceAt(env *minion.Env, name string) *diag.Source {
	file, err := env.Files.Find(env.Saltenv, name)
	if err != nil {
		return nil
	}
	source, _ := file.Source() // rendering reports why not
	return source
}
