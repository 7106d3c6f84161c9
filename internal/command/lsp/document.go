package lsp

import (
	"path"
	"slices"
	"strings"

	"gosalt/engine/high"
	"gosalt/pillar/reclass"
)

// kind is what a symbol names.
type kind int

const (
	// keySymbol is a key of the pillar, such as a:b. A * stands for a part that is computed.
	keySymbol kind = iota
	// memberSymbol is a step below a template's variable, which may hold a part of the pillar.
	memberSymbol
	// variableSymbol is a template's variable or macro.
	variableSymbol
	classSymbol
	slsSymbol
	// fileSymbol is a path below the file roots.
	fileSymbol
	stateSymbol
	callSymbol
	argumentSymbol
	idSymbol
)

// symbol is a name at its place in a document.
type symbol struct {
	span
	kind kind
	name string
	// owner is the variable of a member, the function of an argument, the module of a requisite, or the argument that names a key.
	owner   string
	defines bool
	// firstStep is the index of the first of a key's steps that the span holds, and continues says that a further one follows it.
	firstStep int
	continues bool
}

// purpose is what a file is to the project.
type purpose int

const (
	otherFile purpose = iota
	modelFile
	formulaFile
	pillarFile
	testFile
)

// file is a real path with its purpose.
type file struct {
	path    string
	purpose purpose
	// name is that of a class, or the path below the roots.
	name string
}

// sls returns the dotted name, or "" for another file.
func (f file) sls() string {
	stem, isSLS := strings.CutSuffix(f.name, ".sls")
	if !isSLS || f.purpose != formulaFile {
		return ""
	}
	return strings.ReplaceAll(strings.TrimSuffix(stem, "/init"), "/", ".")
}

// document is a file with all that it names. It is never changed once it is read.
type document struct {
	file
	text
	symbols []symbol
	// strays name _param in a tag where it is not known what becomes of that.
	strays []symbol
	isYAML bool
	// imports says where variables come from, and aliases which are only another name for a key or a member.
	imports map[string]imported
	aliases map[string]symbol
}

// readDocument takes a nil model if the project has none.
func readDocument(f file, content string, model *reclass.Inventory) *document {
	d := &document{file: f, text: newText(content), imports: map[string]imported{}, aliases: map[string]symbol{}}
	plain := d.text
	if f.purpose == formulaFile || f.purpose == pillarFile {
		plain = d.readTags()
	}
	if f.purpose == otherFile || f.purpose == formulaFile && f.sls() == "" {
		return d
	}
	var items []item
	items, d.isYAML = outline(d.text, plain)
	for _, item := range items {
		switch {
		case f.purpose == modelFile:
			d.addModelItem(item, model)
		case f.purpose == testFile:
			d.addTestItem(item)
		case path.Base(f.name) == "top.sls":
			d.addTopItem(item)
		case f.purpose == formulaFile:
			d.addStateItem(item)
		case item.isKey:
			d.addKey(item.span, append(slices.Clip(item.above), d.at(item.span)))
		}
	}
	if f.purpose == modelFile || f.purpose == testFile {
		d.addReferences(model)
	}
	return d
}

// symbolAt returns the narrowest.
func (d *document) symbolAt(offset int) (narrowest symbol, found bool) {
	for _, candidate := range d.symbols {
		if candidate.holds(offset) && (!found || candidate.end-candidate.start < narrowest.end-narrowest.start) {
			narrowest = candidate
			found = true
		}
	}
	return narrowest, found
}

func (d *document) add(at span, kind kind, owner string) {
	d.symbols = append(d.symbols, symbol{span: at, kind: kind, name: d.at(at), owner: owner})
}

func (d *document) addKey(at span, steps []string) {
	d.symbols = append(d.symbols, symbol{span: at, name: strings.Join(steps, ":"), defines: true, firstStep: len(steps) - 1})
}

func (d *document) addModelItem(it item, model *reclass.Inventory) {
	steps := append(slices.Clip(it.above), d.at(it.span))
	for i, step := range steps {
		steps[i] = model.Bare(step)
	}
	switch {
	case len(steps) == 2 && steps[0] == "classes":
		d.add(it.span, classSymbol, "")
	case len(steps) == 2 && steps[0] == "applications":
		d.add(it.span, slsSymbol, "")
	case steps[0] != "parameters" || len(steps) == 1:
	case isDerived(steps[1:], "classes") && !it.isKey:
		d.add(it.span, classSymbol, "")
	case derivesParam(steps[1:]) && it.isKey:
		d.addKey(it.span, []string{params, steps[len(steps)-1]})
	case it.isKey:
		d.addKey(it.span, steps[1:])
	}
}

// isDerived holds for a member of one of the sections by which a config node describes others.
func isDerived(steps []string, sections ...string) bool {
	return len(steps) > 4 && steps[0] == "reclass" && steps[1] == "storage" && slices.Contains(sections, steps[len(steps)-2])
}

func derivesParam(steps []string) bool {
	return isDerived(steps, "params", "node_param", "ip_ranges", "network_ranges")
}

// addReferences goes by lines, so that it needs no YAML that parses.
func (d *document) addReferences(model *reclass.Inventory) {
	if model == nil {
		return
	}
	marks := model.Marks()
	for number, start := range d.starts {
		line := d.line(number)
		for _, mention := range marks.Mentions(d.at(line)) {
			name := strings.Join(marks.Split(strings.TrimSpace(mention.Key)), ":")
			d.symbols = append(d.symbols, symbol{span: span{start + mention.Start, start + mention.End}, name: name})
		}
		if strings.Contains(d.at(line), marks.QueryOpen) {
			d.addParamAfter(line, "self:")
		}
	}
}

// addParamAfter finds each parameter that is written as PREFIX_param:NAME.
func (d *document) addParamAfter(within span, prefix string) {
	for {
		found, ok := d.find(within, prefix+params)
		if !ok {
			return
		}
		within.start = found.end
		if strings.HasPrefix(d.at(within), ":") {
			d.add(span{found.start + len(prefix), d.wordEnd(found.end + 1)}, keySymbol, "")
		}
	}
}

func (d *document) addTestItem(it item) {
	if at := slices.Index(it.above, params); at >= 0 && it.isKey {
		d.addKey(it.span, append(slices.Clone(it.above[at:]), d.at(it.span)))
	} else if it.isKey {
		d.addParamAfter(it.span, "")
	}
}

func (d *document) addTopItem(it item) {
	if it.isKey {
		d.addParamAfter(it.span, "")
	} else if it.inList && d.purpose == formulaFile {
		d.add(it.span, slsSymbol, "")
	}
}

func (d *document) addStateItem(it item) {
	written, above := d.at(it.span), it.above
	if len(above) > 0 && above[0] == "extend" {
		above = above[1:]
		if len(above) == 0 {
			d.add(it.span, idSymbol, "")
			return
		}
	}
	switch {
	case strings.HasPrefix(written, "salt://"):
		d.add(span{it.start + len("salt://"), it.end}, fileSymbol, "")
	case len(above) == 0:
		if it.isKey && !slices.Contains([]string{"include", "exclude", "extend"}, written) {
			d.symbols = append(d.symbols, symbol{span: it.span, kind: idSymbol, name: written, defines: true})
		}
	case above[0] == "include", above[len(above)-1] == high.WholeSLS:
		if !it.isKey {
			d.add(it.span, slsSymbol, "")
		}
	case above[0] == "exclude":
	case len(above) == 1:
		d.add(it.span, stateSymbol, "")
	case len(above) == 2 && !it.isKey && !strings.Contains(above[1], "."):
		d.symbols = append(d.symbols, symbol{span: it.span, kind: stateSymbol, name: above[1] + "." + written, owner: above[1]})
	case len(above) == 2:
		d.add(it.span, argumentSymbol, d.functionOf(above[1]))
	case !it.isKey:
		d.addArgumentValue(it.span, above[1], above[2:])
	}
}

// functionOf completes a module whose function is an item of its list.
func (d *document) functionOf(written string) string {
	for _, earlier := range slices.Backward(d.symbols) {
		if earlier.kind == stateSymbol {
			return earlier.name
		}
	}
	return written
}

func (d *document) addArgumentValue(at span, function string, above []string) {
	switch argument := above[0]; {
	case high.IsRequisite(argument):
		d.add(at, idSymbol, strings.Join(above[1:], ""))
	case argument == "name", argument == "names":
		module, _, _ := strings.Cut(function, ".")
		d.symbols = append(d.symbols, symbol{span: at, kind: idSymbol, name: d.at(at), owner: module, defines: true})
	case strings.HasSuffix(argument, "_pillar"):
		d.symbols = append(d.symbols, symbol{span: at, name: starred(d.at(at)), owner: argument})
	}
}
