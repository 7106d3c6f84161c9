package high

import (
	"maps"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// Resolve applies extend, then the requisites that states write on others, then exclude.
func (h *High) Resolve() error {
	var faults diag.List
	for _, extension := range h.extensions {
		if !h.excludesSLS(extension.SLS) && len(extension.Declarations) > 0 {
			faults.Add(h.extend(extension))
		}
	}
	h.extensions, h.byArgument = nil, nil
	faults.Add(h.turnRequisitesAround())
	excludedIDs := h.excluded("id")
	h.Blocks = slices.DeleteFunc(h.Blocks, func(block *Block) bool {
		return slices.Contains(excludedIDs, block.ID) || h.excludesSLS(block.SLS)
	})
	maps.DeleteFunc(h.Includes, func(sls string, _ []string) bool { return h.excludesSLS(sls) })
	return faults.Err()
}

func (h *High) excluded(kind string) []string {
	var names []string
	for _, exclusion := range h.exclusions {
		if pair, ok := exclusion.(*value.Dict); ok && pair.Field(kind) != nil {
			names = append(names, value.Text(pair.Field(kind)))
		} else if !ok && kind == WholeSLS {
			names = append(names, value.Text(exclusion))
		}
	}
	return names
}

func (h *High) excludesSLS(sls string) bool {
	return slices.ContainsFunc(h.excluded(WholeSLS), func(glob string) bool { return pattern.Glob(glob, sls) })
}

func (h *High) extend(extension *Block) error {
	block := h.byID[extension.ID]
	if block == nil {
		var err error
		if block, err = h.only(Reference{Module: extension.Declarations[0].Module, Target: extension.ID}, extension.Pos, "extend"); err != nil {
			return err
		}
	}
	for _, addition := range extension.Declarations {
		declaration := block.declaration(addition.Module)
		switch {
		case declaration == nil && addition.Function == "":
			return diag.Errorf(addition.Pos, "cannot extend ID '%s': it has no %s state, and the extension names no function", block.ID, addition.Module)
		case declaration == nil:
			block.Declarations = append(block.Declarations, addition)
			continue
		case addition.Function != "":
			declaration.Function = addition.Function
		}
		for _, argument := range addition.Arguments {
			declaration.extend(argument)
		}
	}
	return nil
}

func (d *Declaration) extend(argument value.Entry) {
	name, found := value.Text(argument.Key), false
	for i, old := range d.Arguments {
		switch {
		case old.Key == argument.Key && accumulates(name):
			d.Arguments[i].Value = appendReferences(old, argument)
		case old.Key == argument.Key, name == "name" && old.Key == value.Str("names"):
			d.Arguments[i] = argument
		default:
			continue
		}
		found = true
	}
	if !found {
		d.Arguments = append(d.Arguments, argument)
	}
}

// appendReferences builds a new list, since `use` shares the old one between states.
func appendReferences(arguments ...value.Entry) *value.List {
	joined := value.NewList()
	for _, argument := range arguments {
		for item, pos := range referenceItems(argument) {
			joined.Items, joined.Places = append(joined.Items, item), append(joined.Places, pos)
		}
	}
	return joined
}

// find returns the blocks that a reference stands for. Unlike a run, it takes no globs.
func (h *High) find(reference Reference) []*Block {
	if block := h.byID[reference.Target]; block.declaration(reference.Module) != nil || block != nil && reference.Module == AnyModule {
		return []*Block{block}
	}
	if h.byArgument == nil {
		h.indexArguments()
	}
	return h.byArgument[reference]
}

func (h *High) indexArguments() {
	h.byArgument = map[Reference][]*Block{}
	others := map[Reference][]*Block{}
	add := func(index map[Reference][]*Block, module string, target value.Value, block *Block) {
		text, ok := target.(value.Str)
		key := Reference{Module: module, Target: string(text)}
		if known := index[key]; ok && (known == nil || known[len(known)-1] != block) {
			index[key] = append(known, block)
		}
	}
	for _, block := range h.Blocks {
		add(h.byArgument, WholeSLS, value.Str(block.SLS), block)
		for _, declaration := range block.Declarations {
			for _, argument := range declaration.Arguments {
				if argument.Key == value.Str("name") {
					add(h.byArgument, declaration.Module, argument.Value, block)
					add(h.byArgument, AnyModule, argument.Value, block)
				} else {
					add(others, declaration.Module, argument.Value, block)
				}
			}
		}
	}
	// Salt also finds a state by the value of any other argument.
	for key, blocks := range others {
		if h.byArgument[key] == nil {
			h.byArgument[key] = blocks
		}
	}
}

func (h *High) only(reference Reference, pos diag.Pos, verb string) (*Block, error) {
	switch blocks := h.find(reference); len(blocks) {
	case 1:
		return blocks[0], nil
	case 0:
		return nil, diag.Errorf(pos, "cannot %s '%s': %w; is an include missing?", verb, reference, ErrNoState).
			Suggest(reference.Target, maps.Keys(h.byID))
	default:
		return nil, diag.Errorf(pos, "cannot %s '%s': it fits both ID '%s' and ID '%s'", verb, reference, blocks[0].ID, blocks[1].ID)
	}
}
