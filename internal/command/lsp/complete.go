package lsp

import (
	"slices"
	"strings"

	"gosalt/internal/args/catalog"
	"gosalt/internal/value"
)

// offers are the names that may stand at the cursor, each with its documentation.
type offers map[string]string

func (r *request) completion() (any, error) {
	r.awaitAnySurvey()
	finished := readDocument(r.document.file, r.document.finishedAt(r.offset), r.model)
	named, found := finished.symbolAt(r.offset + 1)
	if !found || named.start > r.offset {
		return nil, nil
	}
	typed := span{named.start, r.offset}
	if named.kind <= variableSymbol {
		typed.start = len(strings.TrimRightFunc(finished.content[:r.offset], isNamePart))
	}
	kind, offered := r.offers(finished, named)
	replaced := r.document.rangeOf(typed)
	items := []completionItem{}
	for name, documentation := range offered {
		items = append(items, completionItem{name, kind, documentation, textEdit{replaced, name}})
	}
	slices.SortFunc(items, func(a, b completionItem) int { return strings.Compare(a.Label, b.Label) })
	return items, nil
}

// finishedAt returns the text with a letter at the cursor, and with what is open there closed, so that it has a symbol.
func (d *document) finishedAt(offset int) string {
	line := d.line(d.lineOf(offset))
	before, after := d.content[line.start:offset], d.content[offset:line.end]
	var closing string
	for _, quote := range []string{"'", `"`} {
		if strings.Count(before, quote)%2 == 1 && !strings.Contains(after, quote) {
			closing = quote
		}
	}
	isOpen := func(opening, end string) bool {
		return strings.LastIndex(before, opening) > strings.LastIndex(before, end) && !strings.Contains(after, end)
	}
	switch {
	case d.purpose == modelFile && isOpen("${", "}"):
		closing = "}" + closing
	case d.purpose != modelFile && (isOpen("{{", "}}") || isOpen("{%", "%}")):
		closing += openBrackets(before[max(strings.LastIndex(before, "{{"), strings.LastIndex(before, "{%")):])
	case strings.TrimFunc(before+after, func(char rune) bool { return char == ' ' || char == '.' || isNamePart(char) }) == "":
		if !strings.HasPrefix(strings.TrimSpace(before), "-") {
			return d.content[:offset] + "x" + after + ":" + d.content[line.end:]
		}
	}
	return d.content[:offset] + "x" + closing + d.content[offset:]
}

// openBrackets returns what ends a tag.
func openBrackets(tag string) string {
	closing := " }}"
	if strings.HasPrefix(tag, "{%") {
		closing = " %}"
	}
	for _, char := range tag {
		if at := strings.IndexRune("([", char); at >= 0 {
			closing = ")]"[at:at+1] + closing
		} else if char == rune(closing[0]) && char != ' ' {
			closing = closing[1:]
		}
	}
	return closing
}

func (r *request) offers(d *document, named symbol) (kind int, offered offers) {
	offered = offers{}
	switch named.kind {
	case classSymbol:
		for name := range r.model.Classes() {
			offered.add(name)
		}
		return classItem, offered
	case slsSymbol:
		offered.add(r.slsNames()...)
		return moduleItem, offered
	case fileSymbol:
		offered.add(r.sourceNames(d.content[named.start:r.offset])...)
		return fileItem, offered
	case stateSymbol:
		offered.addFunctions(r.catalog().States, named.owner)
		return functionItem, offered
	case callSymbol:
		offered.addFunctions(r.catalog().Functions, "")
		return functionItem, offered
	case argumentSymbol:
		for _, parameter := range slices.Backward(catalog.Entry{Parameters: r.parameters(named.owner)}.Effective()) {
			offered[parameter.Names[0]] = parameter.Doc
		}
	case idSymbol:
		offered.add(r.stateNames(d, named)...)
		return referenceItem, offered
	default:
		offered.add(r.siblings(d, named)...)
	}
	return fieldItem, offered
}

func (o offers) add(names ...string) {
	for _, name := range names {
		o[name] = ""
	}
}

// addFunctions leaves out the module, if that is written already.
func (o offers) addFunctions(entries []catalog.Entry, module string) {
	for _, entry := range entries {
		if module == "" || entry.Module() == module {
			o[strings.TrimPrefix(entry.Name, module+".")] = entry.Doc
		}
	}
}

// slsNames leaves out the second name that a file has in a folder of checkouts.
func (s *site) slsNames() []string {
	names, _ := s.project.Files.SLSNames(s.saltenv()) // the findings have an unreadable root
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		found, err := s.project.Files.FindSLS(s.saltenv(), name)
		return err != nil || s.fileAt(s.real(found.FullPath())).name != found.Path
	})
}

func (s *site) sourceNames(typed string) (names []string) {
	files, _ := s.project.Files.List(s.saltenv(), typed[:strings.LastIndex(typed, "/")+1])
	for _, found := range files {
		if named := s.fileAt(s.real(found.FullPath())); !found.Info.IsDir() && named.name == found.Path && !strings.HasPrefix(found.Path, ".") {
			names = append(names, found.Path)
		}
	}
	return names
}

func (v view) stateNames(d *document, named symbol) (names []string) {
	if named.defines {
		return nil
	}
	for _, candidate := range d.symbols {
		// The survey knows the module of an ID that it has met.
		if candidate.kind == idSymbol && candidate.defines && candidate.owner == "" && v.states[candidate.name] == nil {
			names = append(names, candidate.name)
		}
	}
	for name, states := range v.states {
		if slices.ContainsFunc(states, func(state stateID) bool { return state.id == name && fitsModule(named.owner, state.module) }) {
			names = append(names, name)
		}
	}
	return names
}

// siblings returns the names that may replace the last step of a key or a member, or a variable.
func (v view) siblings(d *document, named symbol) (names []string) {
	parents := []string{parentKey(named.name)}
	if named.kind == variableSymbol {
		return append(d.variables(named), "grains", "opts", "pillar", "salt")
	}
	if named.kind == memberSymbol {
		holder := v.originOf(d, named)
		holder.steps = parentKey(holder.steps)
		parents = v.keysAt(holder, maxHops)
		names = slices.Collect(v.holdings[holder].defaults.Names())
		if source := v.read(holder.path); holder.name+holder.steps == "" && source != nil {
			names = append(names, source.variables(symbol{})...)
		}
	}
	for _, parent := range parents {
		names = append(names, v.keysBelow(d, parent, named)...)
	}
	return names
}

func (d *document) variables(but symbol) (names []string) {
	for _, candidate := range d.symbols {
		if candidate.kind == variableSymbol && candidate.defines && candidate != but {
			names = append(names, candidate.name)
		}
	}
	return names
}

// keysBelow adds the document's own, which the model lacks while that is no YAML.
func (v view) keysBelow(d *document, parent string, but symbol) (names []string) {
	nodes := v.audience(d.file)
	// A file that does not parse has also lost its classes.
	if d.purpose == modelFile && !v.read(d.path).isYAML {
		nodes = v.nodes
	}
	for _, n := range sample(nodes, fewNodes) {
		if n.probe != nil && v.asksModel(d) {
			names = append(names, n.probe.Names(parent)...)
		} else if mapping, ok := n.entry(parent, false).Value.(*value.Dict); ok {
			names = slices.AppendSeq(names, mapping.Names())
		}
	}
	for _, candidate := range d.symbols {
		if candidate.kind == keySymbol && candidate.defines && parentKey(candidate.name) == parent && candidate != but {
			names = append(names, lastStep(candidate.name))
		}
	}
	return names
}
