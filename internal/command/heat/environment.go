package heat

import (
	"maps"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// environment is what the environment files and the command line give a stack.
type environment struct {
	parameters, defaults *value.Dict
	// registry maps types, in the order in which Heat tries them; overrides is its "resources" section.
	registry   []value.Entry
	overrides  *value.Dict
	unreadable bool
	// hiddenLines and unparsed are the places that a finding must not quote.
	hiddenLines map[diag.Pos]bool
	unparsed    map[*diag.Source]bool
}

func (r reporter) readEnvironments() {
	r.parameters, r.defaults, r.overrides = value.NewDict(), value.NewDict(), value.NewDict()
	r.hiddenLines, r.unparsed = map[diag.Pos]bool{}, map[*diag.Source]bool{}
	registry := value.NewDict()
	for _, name := range r.Environments {
		file := r.document(name, diag.Pos{}, "parameters parameter_defaults resource_registry encrypted_param_names event_sinks parameter_merge_strategies")
		r.unreadable = r.unreadable || file == nil
		overlay(r.parameters, r.mapping(field(file, "parameters")))
		overlay(r.defaults, r.mapping(field(file, "parameter_defaults")))
		mergeRegistry(registry, r.mapping(field(file, "resource_registry")))
		for _, strategy := range r.mapping(field(file, "parameter_merge_strategies")).Entries() {
			if strategy.Value != value.Str("overwrite") {
				r.reportf(invalidTemplate, strategy.Pos, "of parameter_merge_strategies, only overwrite is supported")
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Parameters)) {
		r.parameters.Delete(value.Str(name))
		r.parameters.With(name, value.Str(r.Parameters[name]))
	}
	if base := field(registry, "base_url"); base.Key != nil {
		r.reportf(invalidTemplate, base.Pos, "base_url is not supported; give each file's path from this one")
	}
	r.overrides = r.mapping(field(registry, "resources"))
	registry.Delete(value.Str("resources"))
	r.registry = slices.SortedFunc(slices.Values(registry.Entries()), func(a, b value.Entry) int {
		return strings.Compare(value.Text(a.Key), value.Text(b.Key))
	})
}

func overlay(values, later *value.Dict) {
	for _, entry := range later.Entries() {
		if !value.IsNone(entry.Value) || values.Get(entry.Key) == nil {
			values.Put(entry)
		}
	}
}

// mergeRegistry keeps each entry's place, since a file name counts from the environment that gives it.
func mergeRegistry(registry, later *value.Dict) {
	for _, entry := range later.Entries() {
		if section, ok := entry.Value.(*value.Dict); ok {
			merged := value.NewDict()
			earlier, _ := registry.Get(entry.Key).(*value.Dict)
			mergeRegistry(merged, earlier)
			mergeRegistry(merged, section)
			entry.Value = merged
		}
		registry.Put(entry)
	}
}

// overridesWithin returns the part of the registry's "resources" that applies inside the named resource.
func overridesWithin(overrides *value.Dict, name string) *value.Dict {
	within := value.NewDict()
	for glob, section := range overrides.All() {
		if section, ok := section.(*value.Dict); ok && pattern.Glob(value.Text(glob), name) {
			mergeRegistry(within, section)
		}
	}
	return within
}

func isTemplateName(name string) bool {
	return strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".template")
}

// resolveType follows the registry to a type of Heat's own or to a file, and says where that was named.
func (r *resource) resolveType(kind string, pos diag.Pos) (string, diag.Pos) {
	for !isTemplateName(kind) {
		entry, target := r.mappingOf(kind)
		if entry.Key == nil {
			return kind, pos
		}
		kind, pos, r.mappings = target, entry.Pos, append(r.mappings, entry)
	}
	return beside(pos, kind), pos
}

func (r *resource) mappingOf(kind string) (entry value.Entry, target string) {
	own, _ := r.overridesHere.Field(r.name).(*value.Dict)
	r.spend(r.pos, len(r.registry)/16, 0)
	for _, entries := range [][]value.Entry{own.Entries(), r.registry} {
		for _, entry := range entries {
			target, isName := entry.Value.(value.Str)
			prefix, isGlob := strings.CutSuffix(value.Text(entry.Key), "*")
			rest, matches := strings.CutPrefix(kind, prefix)
			if !isName || !matches || !isGlob && rest != "" || string(target) == kind || r.mappedBy(entry) {
				continue
			}
			if stem, isGlob := strings.CutSuffix(string(target), "*"); isGlob {
				return entry, stem + rest
			}
			return entry, string(target)
		}
	}
	return value.Entry{}, ""
}

// mappedBy reports whether an entry led here. Heat drops the one that names a template from the registry
// inside it, which lets the template wrap the very type that it stands for.
func (r *resource) mappedBy(entry value.Entry) bool {
	same := func(used value.Entry) bool { return used.Pos == entry.Pos && used.Key == entry.Key }
	for outer := r.scope.parent; outer != nil; outer = outer.scope.parent {
		if last := len(outer.mappings) - 1; last >= 0 && same(outer.mappings[last]) {
			return true
		}
	}
	return slices.ContainsFunc(r.mappings, same)
}
