package lsp

import (
	"path"
	"slices"
	"strings"

	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// maxHops ends a chain of imports or aliases that is a circle.
const maxHops = 8

// pathsOf returns the real paths of the files that a class, an SLS or a salt:// source stands for.
func (v view) pathsOf(d *document, named symbol) (paths []string) {
	switch named.kind {
	case classSymbol:
		paths = v.classPaths(d, named)
	case slsSymbol:
		whole, _ := fileroots.ResolveInclude(named.name, d.sls(), d.name) // a name with too many dots is not found
		names, _ := v.project.Files.MatchSLS(v.saltenv(), whole)
		for _, name := range names {
			if found, err := v.project.Files.FindSLS(v.saltenv(), name); err == nil {
				paths = append(paths, found.FullPath())
			}
		}
	case fileSymbol:
		paths = v.template(d, named.name)
	}
	for i, name := range paths {
		paths[i] = v.real(name)
	}
	return distinct(paths)
}

// classPaths asks the nodes for a name that has references or wildcards.
func (v view) classPaths(d *document, class symbol) (paths []string) {
	if found := v.model.ClassPath(class.name, d.name); found != "" {
		return []string{found}
	}
	line := d.lineOf(class.start) + 1
	first, _ := onePerRole(v.reached(d.file))
	for _, n := range first {
		for _, edge := range slices.DeleteFunc(slices.Clone(n.role.edges()), func(edge reclass.Edge) bool { return int(edge.Pos.Line) != line }) {
			if v.real(edge.Pos.Source.Name) == d.path {
				paths = append(paths, v.model.ClassPath(edge.Class, ""))
			}
		}
	}
	return paths
}

// template finds a path below the roots. Of one that starts with Jinja, it looks for the rest in the document's folders.
func (s *site) template(d *document, name string) []string {
	roots := s.project.Files
	if d.purpose == pillarFile {
		roots = s.project.Pillar.Roots
	}
	env, name, _ := fileroots.ParseURL("salt://"+name, s.saltenv())
	candidates := []string{name}
	if end := strings.LastIndex(name, "}}"); end >= 0 {
		name = name[end+len("}}"):]
	}
	for dir := path.Dir(d.name); dir != "." && (strings.HasPrefix(name, "/") || strings.HasPrefix(name, ".")); dir = path.Dir(dir) {
		candidates = append(candidates, path.Join(dir, name))
	}
	for _, candidate := range candidates {
		if found, err := roots.Find(env, candidate); err == nil {
			return []string{found.FullPath()}
		}
	}
	return nil
}

// variableOf follows imports to the file that defines a variable. A whole template has no name there.
func (s *site) variableOf(d *document, name string) variable {
	for range maxHops {
		from, isImported := d.imports[name]
		if !isImported {
			break
		}
		paths := s.template(d, from.template)
		if len(paths) == 0 || s.read(paths[0]) == nil {
			break
		}
		d = s.read(paths[0])
		name = from.name
	}
	return variable{path: d.path, name: name}
}

// originOf also takes a member of an imported template for that template's variable.
func (s *site) originOf(d *document, named symbol) variable {
	if named.kind == variableSymbol {
		return s.variableOf(d, named.name)
	}
	origin := s.variableOf(d, named.owner)
	origin.steps = named.name
	if source := s.read(origin.path); origin.name == "" && source != nil && source.defines(named.name) {
		return s.variableOf(source, named.name)
	}
	return origin
}

func (d *document) defines(name string) bool {
	return slices.ContainsFunc(d.symbols, func(s symbol) bool { return s.kind == variableSymbol && s.defines && s.name == name })
}

// keysOf returns the keys of the pillar that a symbol stands for.
func (v view) keysOf(d *document, named symbol) []string {
	switch named.kind {
	case keySymbol:
		return []string{named.name}
	case variableSymbol, memberSymbol:
		return v.keysAt(v.originOf(d, named), maxHops)
	}
	return nil
}

func (v view) keysAt(at variable, hops int) (keys []string) {
	if held := v.holdings[at]; len(held.keys) > 0 || hops == 0 {
		return slices.Clone(held.keys)
	}
	if at.steps != "" {
		for _, key := range v.keysAt(variable{at.path, at.name, parentKey(at.steps)}, hops) {
			keys = append(keys, joinKey(key, lastStep(at.steps)))
		}
		return keys
	}
	d := v.read(at.path)
	if d == nil {
		return nil
	}
	switch alias, isAlias := d.aliases[at.name]; {
	case !isAlias:
		return nil
	case alias.kind == keySymbol:
		return []string{alias.name}
	default:
		return v.keysAt(v.originOf(d, alias), hops-1)
	}
}

// defaultOf returns the entry that a member has from a formula's own mapping, masked. It may be zero.
func (v view) defaultOf(d *document, named symbol) value.Entry {
	if named.kind != memberSymbol {
		return value.Entry{}
	}
	holder := v.originOf(d, named)
	holder.steps = parentKey(holder.steps)
	return v.holdings[holder].defaults.Entry(value.Str(lastStep(named.name)))
}
