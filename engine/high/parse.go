package high

import (
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/minion/topfile"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// slsFile is one rendered SLS, checked for its shape.
type slsFile struct {
	name               topfile.Name
	blocks, extensions []*Block
	includes           []topfile.Name
	exclusions         []value.Value
	warnings           []*diag.Error
	faults             diag.List
}

func parseSLS(name topfile.Name, path string, data *value.Dict) *slsFile {
	sls := &slsFile{name: name}
	for _, entry := range data.Entries() {
		entry.Pos = entry.Pos.Or(name.Pos)
		switch entry.Key {
		case value.Str("include"):
			sls.parseIncludes(entry, path)
		case value.Str("exclude"):
			sls.exclusions = sls.list(entry, "exclude").Items
		case value.Str("extend"):
			sls.parseExtend(entry)
		default:
			if block := sls.parseBlock(entry, true); block != nil {
				sls.blocks = append(sls.blocks, block)
			}
		}
	}
	return sls
}

func (s *slsFile) list(entry value.Entry, what string) *value.List {
	list, ok := entry.Value.(*value.List)
	if !ok {
		s.faults.Addf(entry.Pos, "%s must be a list, but is %s", what, describe(entry.Value))
		return value.NewList()
	}
	return list
}

func describe(found value.Value) string {
	switch found.(type) {
	case value.NoneType:
		return "empty"
	case *value.Dict:
		return "a mapping; start each item with \"- \""
	}
	return "a " + found.Type()
}

func (s *slsFile) parseIncludes(entry value.Entry, path string) {
	list := s.list(entry, "include")
	for i, item := range list.Items {
		include := topfile.Name{Env: s.name.Env, Pos: list.Pos(i).Or(entry.Pos)}
		if pair, ok := item.(*value.Dict); ok && pair.Len() == 1 {
			include.Env, item = value.Text(pair.Entries()[0].Key), pair.Entries()[0].Value
		}
		text, ok := item.(value.Str)
		if !ok {
			s.faults.Addf(include.Pos, "an include must be the name of an SLS, but is a %s", item.Type())
			continue
		}
		var err error
		if include.SLS, err = fileroots.ResolveInclude(string(text), s.name.SLS, path); err != nil {
			s.faults.Add(diag.At(include.Pos, err))
			continue
		}
		s.includes = append(s.includes, include)
	}
}

func (s *slsFile) parseExtend(entry value.Entry) {
	blocks, ok := entry.Value.(*value.Dict)
	if !ok {
		s.faults.Addf(entry.Pos, "extend must be a mapping of IDs, but is %s", describe(entry.Value))
		return
	}
	for _, member := range blocks.Entries() {
		if block := s.parseBlock(member, false); block != nil {
			s.extensions = append(s.extensions, block)
		}
	}
}

func (s *slsFile) parseBlock(entry value.Entry, needsFunction bool) *Block {
	id, ok := entry.Key.(value.Str)
	if !ok {
		s.faults.Addf(entry.Pos, "the ID %s is a %s; put it in quotes", value.Repr(entry.Key), entry.Key.Type())
		return nil
	}
	short, _ := entry.Value.(value.Str)
	if strings.Contains(string(short), ".") {
		entry.Value = value.DictOf([]value.Entry{{Key: short, Value: value.NewList(), Pos: entry.Pos}})
	}
	body, ok := entry.Value.(*value.Dict)
	if !ok {
		s.faults.Addf(entry.Pos, "the ID '%s' must hold states such as file.managed, but is %s", id, describe(entry.Value))
		return nil
	}
	block := &Block{ID: string(id), SLS: s.name.SLS, Env: s.name.Env, Pos: entry.Pos, short: short != ""}
	// Salt orders `module:` entries before `module.function:` ones.
	for _, dotted := range []bool{false, true} {
		for _, member := range body.Entries() {
			if key := value.Text(member.Key); strings.Contains(key, ".") == dotted && !strings.HasPrefix(key, "__") {
				member.Pos = member.Pos.Or(entry.Pos)
				s.addDeclaration(block, member, needsFunction)
			}
		}
	}
	return block
}

func (s *slsFile) addDeclaration(block *Block, entry value.Entry, needsFunction bool) {
	key := value.Text(entry.Key)
	if value.IsNone(entry.Value) {
		s.faults.Addf(entry.Pos, "%s has no arguments, so leave out the colon after it", key)
		return
	}
	items, ok := entry.Value.(*value.List)
	if !ok {
		s.list(entry, "the arguments of "+key)
		return
	}
	module, function, dotted := strings.Cut(key, ".")
	declaration := &Declaration{Module: module, Function: function, Pos: entry.Pos, written: slices.Clone(items.Items), dotted: dotted}
	if dotted {
		declaration.written = append(declaration.written, value.Str(function))
	}
	for i, item := range items.Items {
		s.addItem(declaration, item, items.Pos(i).Or(entry.Pos))
	}
	switch {
	case block.declaration(module) != nil:
		s.faults.Addf(entry.Pos, "the ID '%s' holds two %s states; give each an ID of its own", block.ID, module)
	case declaration.Function != "" || !needsFunction:
		block.Declarations = append(block.Declarations, declaration)
	case module == "require" || module == "watch":
		// Salt accepts and ignores a requisite that is indented like a state.
		s.warnings = append(s.warnings, diag.Errorf(entry.Pos, "this %s has no effect: it must be an argument of a state", module))
	default:
		s.faults.Addf(entry.Pos, "the %s state of ID '%s' names no function", module, block.ID)
	}
}

func (s *slsFile) addItem(declaration *Declaration, item value.Value, pos diag.Pos) {
	switch item := item.(type) {
	case value.Str:
		if declaration.Function != "" || strings.Contains(strings.TrimSpace(string(item)), " ") {
			s.faults.Addf(pos, "'%s' is neither the one function of this state nor an argument; is a \": \" missing?", item)
		}
		declaration.Function = string(item)
	case *value.Dict:
		for i, argument := range item.Entries() {
			argument.Pos = argument.Pos.Or(pos)
			s.checkArgument(argument, i == 0 && item.Len() > 1)
			declaration.Arguments = append(declaration.Arguments, argument)
		}
	}
}

// checkArgument is told whether the argument leads others in one list item. After a requisite, those are
// most likely its own items, indented too little.
func (s *slsFile) checkArgument(argument value.Entry, leads bool) {
	switch name := value.Text(argument.Key); name {
	case "names":
		s.list(argument, name)
	case "require", "watch", "prereq", "onchanges":
		if leads {
			s.faults.Addf(argument.Pos, "%s shares its list item with another key; check the indentation", name)
		}
		s.list(argument, name)
		s.checkReferences(argument)
	default:
		if IsRequisite(name) && !value.IsNone(argument.Value) {
			s.checkReferences(argument)
		}
	}
}

func (s *slsFile) checkReferences(argument value.Entry) {
	for item, pos := range referenceItems(argument) {
		reference, ok := parseReference(item)
		if module, _, dotted := strings.Cut(reference.Module, "."); !ok {
			s.faults.Addf(pos, "a requisite must be an ID, or a module and an ID such as `file: /etc/motd`")
		} else if dotted && !slices.Contains(takeFunctions(), value.Text(argument.Key)) {
			s.faults.Add(diag.Errorf(pos, "a requisite names a module without its function").Note("did you mean " + module + "?"))
		}
	}
}

// takeFunctions lists the requisites in which Salt lets `file.managed: x` stand for `file: x`.
func takeFunctions() []string {
	return []string{"require_any", "watch_any", "onchanges_any", "onfail", "onfail_any", "onfail_all"}
}
