package lsp

import (
	"fmt"
	"slices"
	"strings"

	"gosalt/engine/sim"
	"gosalt/internal/args"
	"gosalt/internal/args/catalog"
	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// A hover shows so many keys, values of each, lines of each value, and names in a list.
const (
	shownKeys   = 3
	shownGroups = 5
	shownLines  = 20
	shownNames  = 3
)

func (r *request) hover() (any, error) {
	named, found := r.document.symbolAt(r.offset)
	if !found {
		return nil, nil
	}
	language, text := "text", r.documentation(named)
	if named.kind <= variableSymbol {
		// The survey knows of more secrets.
		if !r.awaitAnySurvey() {
			return nil, errModified()
		}
		language = "yaml"
		text = r.values(named)
		if text == "" && r.awaitSurvey() {
			text = r.values(named)
		}
	}
	if text == "" {
		return nil, nil
	}
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	text = fence + language + "\n" + diag.Printable(r.root.shorten(text)) + fence
	return hover{markup{"markdown", text}, r.document.rangeOf(named.span)}, nil
}

func (r *request) documentation(named symbol) string {
	var entries []catalog.Entry
	switch named.kind {
	case stateSymbol:
		entries = r.catalog().States
	case callSymbol:
		entries = r.catalog().Functions
	case argumentSymbol:
		for _, parameter := range r.parameters(named.owner) {
			if slices.Contains(parameter.Names, named.name) {
				return catalog.Entry{Doc: named.owner, Parameters: []*args.Parameter{parameter}}.Text()
			}
		}
	}
	if found := catalog.Select(entries, named.name); len(found) > 0 && found[0].Name == named.name {
		return named.name + "\n" + found[0].Text()
	}
	return ""
}

// parameters returns all that a state takes, its own first.
func (r *request) parameters(function string) (parameters []*args.Parameter) {
	all := r.catalog()
	for _, entry := range catalog.Select(all.States, function) {
		parameters = append(parameters, entry.Parameters...)
	}
	return slices.Concat(parameters, all.Requisites.Parameters, all.Globals.Parameters)
}

func (r *request) values(named symbol) string {
	var out strings.Builder
	keys := slices.DeleteFunc(r.keysOf(r.document, named), func(key string) bool { return key == "" || strings.Contains(key, "*") })
	for _, key := range keys[:min(len(keys), shownKeys)] {
		r.writeGroups(&out, key)
	}
	if len(keys) > shownKeys {
		fmt.Fprintf(&out, "# also %s\n", phrase.Some(keys[shownKeys:], shownNames))
	}
	if fallback := r.defaultOf(r.document, named); fallback.Value != nil {
		fmt.Fprintf(&out, "# the formula's own, from %s\n", fallback.Pos)
		writeValue(&out, lastStep(named.name), fallback.Value)
	}
	return out.String()
}

func (r *request) writeGroups(out *strings.Builder, key string) {
	if r.document.purpose != testFile && len(r.reached(r.document.file)) == 0 {
		out.WriteString("# no node reads this file, so these are all nodes\n")
	}
	groups, unasked := r.groups(r.ctx, r.document, key)
	for _, g := range groups[:min(len(groups), shownGroups)] {
		fmt.Fprintf(out, "# %s: %s\n", phrase.Count(len(g.nodes), "node"), phrase.Some(namesOf(g.nodes), shownNames))
		if g.value == nil {
			fmt.Fprintf(out, "# the pillar has no %s\n", key)
			continue
		}
		r.writeOrigin(out, g, key)
		writeValue(out, key, r.masked(g, key))
	}
	if len(groups) > shownGroups {
		fmt.Fprintf(out, "# and %s\n", phrase.Count(len(groups)-shownGroups, "other value"))
	}
	if unasked > 0 {
		fmt.Fprintf(out, "# %s not asked; gosalt pillar %s asks all\n", phrase.Count(unasked, "node"), key)
	}
}

func (r *request) writeOrigin(out *strings.Builder, g *group, key string) {
	var places []string
	for _, place := range distinct(g.places) {
		places = append(places, place.String())
	}
	if len(places) > 0 {
		fmt.Fprintf(out, "# from %s\n", phrase.Some(places, shownNames))
	}
	if isMapping(g.value) {
		return
	}
	references := r.history(g.nodes[0], key).References
	for _, reference := range slices.CompactFunc(references, func(a, b reclass.Reference) bool { return a.Key == b.Key }) {
		if place := g.nodes[0].entry(reference.Key, true).Pos; place.Known() {
			fmt.Fprintf(out, "# made of %s, from %s\n", reference.Key, place)
		}
	}
}

func writeValue(out *strings.Builder, key string, v value.Value) {
	text := sim.YAML(v)
	lines := slices.Collect(strings.Lines(text))
	if len(lines) == 1 && !strings.HasPrefix(text, "- ") && !isMapping(v) {
		fmt.Fprintf(out, "%s: %s", key, text)
		return
	}
	if len(lines) > shownLines {
		lines = append(lines[:shownLines], "…\n")
	}
	fmt.Fprintf(out, "%s:\n%s", key, sim.Indent("  ", strings.Join(lines, "")))
}
