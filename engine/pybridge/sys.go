package pybridge

import (
	"context"
	"maps"
	"slices"

	"gosalt/internal/args/catalog"
	"gosalt/internal/minion"
	"gosalt/internal/minion/python"
	"gosalt/modules"
	"gosalt/modules/sys"
)

// SysFunctions returns sys.doc and its kin, which list gosalt's functions together with the formulas' own.
func SysFunctions() []modules.Definition {
	return sys.Functions(
		lister(python.Modules, func(library *Functions) []catalog.Entry { return catalog.Describe(maps.Values(library.builtin)) }),
		lister(python.States, func(library *Functions) []catalog.Entry { return catalog.Describe(maps.Values(library.states.builtin)) }),
	)
}

// lister leaves out the formulas' functions that do not load.
func lister(kind python.Kind, builtin func(*Functions) []catalog.Entry) sys.Lister {
	return func(ctx context.Context, env *minion.Env, wanted func(string) bool) []catalog.Entry {
		library := libraryOf(env)
		found := map[string]catalog.Entry{}
		for _, entry := range builtin(library) {
			if wanted(entry.Name) {
				found[entry.Name] = entry
			}
		}
		for name := range library.runner.Sources.Names(kind) {
			if !wanted(name) {
				continue
			}
			if entry, err := library.runner.Describe(ctx, library.querying(env), kind, name); err == nil {
				found[name] = entry
			}
		}
		var entries []catalog.Entry
		for _, name := range slices.Sorted(maps.Keys(found)) {
			entries = append(entries, found[name])
		}
		return entries
	}
}
