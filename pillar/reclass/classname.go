package reclass

import (
	"path"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/pillar/reclass/syntax"
)

// expand returns the classes that an include with wildcards stands for. Any other stands for itself, and so
// does one that matches nothing, which is then a missing class.
func (w *walker) expand(listed include, scope int) []include {
	if !pattern.IsGlob(listed.name) || w.classes[listed.name] != nil {
		return []include{listed}
	}
	glob := listed.name
	if listed.fallback != "" {
		glob = listed.fallback
	}
	glob, ok := w.spell(glob, listed.pos, scope)
	if !ok {
		return nil
	}
	var matches []include
	for _, name := range w.globs.get(glob, func() []string { return w.classes.matching(glob) }) {
		if len(w.open) == 0 || name != w.open[len(w.open)-1].name {
			matches = append(matches, include{name: name, pos: listed.pos})
		}
	}
	if matches == nil {
		return []include{listed}
	}
	w.prefetch(matches)
	return matches
}

func (c catalog) matching(glob string) (names []string) {
	for name, file := range c {
		if pattern.Glob(glob, name) && !strings.HasPrefix(path.Base(file.stem), ".") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// spell fills in the references of a class name. It asks the classes that the same file has brought in so
// far, and then those that the node's list has. Only where reclass would fail does it ask the node itself.
func (w *walker) spell(name string, pos diag.Pos, scope int) (string, bool) {
	text, err := parseClassName(name, &w.settings.Marks)
	if err != nil {
		w.faults = append(w.faults, diag.Split(diag.At(pos, err))...)
		return "", false
	}
	if text == nil {
		return name, true
	}
	near := sections(w.visits[scope:], parametersOf)
	far := sections(w.visits[:w.context], parametersOf)
	for _, holders := range [][]*term{near, far} {
		spelled, missing := w.fillIn(text, func(path []string) *term { return peek(holders, path) }, false)
		if missing == nil {
			return spelled, true
		}
	}
	w.role.personal = true
	own := present(w.node.parameters, w.node.overrides)
	advice := "a class name can refer only to plain values of the node, and of classes that are listed before it"
	if len(w.open) == 0 && !w.settings.NodeListSeesParameters {
		own = nil
		advice = "the node's own list can refer only to plain values of classes before it, and to scalar_parameters"
	}
	holders := slices.Concat(far, near, own)
	spelled, missing := w.fillIn(text, func(path []string) *term {
		if found := peek(holders, path); found != nil {
			return found
		}
		return w.settings.unlisted(w.node, path)
	}, true)
	if missing != nil {
		fault := diag.Errorf(pos, "cannot resolve %s in the class name %s", w.settings.spell(missing), name)
		w.faults = append(w.faults, fault.Note(advice))
	}
	return spelled, missing == nil
}

// fillIn uses the defaults of references only as the last resort.
func (w *walker) fillIn(text syntax.Text, find func([]string) *term, lastResort bool) (string, []string) {
	var name strings.Builder
	for _, part := range text {
		name.WriteString(part.Literal)
		if part.Name == nil {
			continue
		}
		key, missing := w.fillIn(part.Name, find, lastResort)
		if missing != nil {
			return "", missing
		}
		if w.traced {
			w.named = append(w.named, Reference{Key: key})
		}
		path := w.settings.Marks.Split(key)
		if path[0] == automaticKey || path[0] == w.settings.ScalarParameters {
			w.role.personal = true
		}
		switch found := find(path); {
		case found == nil && lastResort && part.Default != nil:
			fallback, missing := w.fillIn(part.Default, find, lastResort)
			if missing != nil {
				return "", missing
			}
			name.WriteString(fallback)
		case found == nil || found.isContainer() || name.Len() > maxClassName:
			return "", path
		case found.expression != nil:
			// As in reclass: the name keeps the reference, and so is not found.
			name.WriteString(found.expression.source)
		default:
			name.WriteString(value.Text(found.value))
		}
	}
	return name.String(), nil
}
