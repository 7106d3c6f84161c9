package reclass

import (
	"fmt"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/pillar/reclass/syntax"
)

// cell is one node's answer for one export.
type cell struct {
	name string
	// environment is nil if the node's file is faulty.
	environment value.Value
	// export is nil if the node has none at that path.
	export *term
	err    error
}

// column returns every node's answer for an export, in the order of their names. Only what that
// export needs is resolved, so a node's other faults do not reach those that ask.
func (inv *Inventory) column(path []string, lenient bool) []cell {
	return inv.columns.get(fmt.Sprintf("%q %t", path, lenient), func() []cell {
		names := inv.Names()
		cells := make([]cell, len(names))
		inParallel(len(cells), func(i int) {
			node, err := inv.merge(names[i], NodeOptions{})
			switch {
			case err == nil:
				cells[i] = inv.cell(node, path, lenient)
			case node.err == nil:
				cells[i] = cell{name: node.name, environment: node.environment, err: err}
			case inv.settings.InventoryIgnoreFailedNode:
				cells[i] = cell{name: node.name}
			default:
				cells[i] = cell{name: node.name, err: err}
			}
		})
		return cells
	})
}

func (m *model) cell(node merged, path []string, lenient bool) cell {
	r, release := m.resolver(node, func(r *resolver, query *term) *term {
		return r.fail(diag.Errorf(query.pos, "an export that is queried cannot depend on the query in %s", r.pathOf(query)))
	})
	defer release()
	answer := cell{name: node.name, environment: node.environment}
	var exported value.Value
	if target, _ := r.lookup(node.exports, nil, path); target != nil && lenient {
		exported = r.salvage(target)
	} else if target != nil {
		exported = r.value(target, nil).value
	}
	if !lenient || r.stopped {
		answer.err = distinct(r.faults)
	}
	if exported != nil {
		answer.export = &term{key: value.Str(node.name)}
		(&compiler{settings: &m.settings, verbatim: true}).fill(answer.export, exported, 0)
	}
	return answer
}

// salvage returns an export without the members that fail.
func (r *resolver) salvage(export *term) value.Value {
	if export.kind != mappingTerm {
		return r.value(export, nil).value
	}
	var entries []value.Entry
	for _, item := range export.items {
		if member := r.salvage(item); member != nil {
			entries = append(entries, value.Entry{Key: item.key, Value: member, Pos: item.pos})
		}
	}
	return value.DictOf(entries)
}

// asking is one query of one node, being answered.
type asking struct {
	*Inventory
	r     *resolver
	node  merged
	place *term
	query *syntax.Query
}

func (inv *Inventory) answerer(node merged) func(*resolver, *term) *term {
	return func(r *resolver, place *term) *term {
		return (&asking{inv, r, node, place, place.expression.query}).answer()
	}
}

func (a *asking) answer() *term {
	before := len(a.r.faults)
	var passed []bool
	var cells []cell
	for i, test := range a.query.Tests {
		wanted := a.operand(test)
		cells = a.cells(test.Export)
		if wanted == nil {
			return nil
		}
		if i == 0 {
			passed = make([]bool, len(cells))
		}
		for n, cell := range cells {
			holds := cell.export != nil && value.Equal(cell.export.value, wanted) != test.Unequal
			if i == 0 || test.Or {
				passed[n] = passed[n] || holds
			} else {
				passed[n] = passed[n] && holds
			}
		}
	}
	if a.query.Export != nil {
		cells = a.cells(a.query.Export)
	}
	if len(a.r.faults) > before {
		return nil
	}
	return a.collect(cells, passed)
}

func (a *asking) collect(cells []cell, passed []bool) *term {
	result := a.place.derive(mappingTerm, nil)
	if a.query.Export == nil {
		result.kind = listTerm
	}
	for n, cell := range cells {
		switch {
		case !a.covers(cell) || passed != nil && !passed[n]:
		case result.kind == listTerm:
			result.items = append(result.items, scalarAt(a.place, value.Str(cell.name)))
		case cell.export != nil:
			result.items = append(result.items, cell.export)
			result.raw = result.raw || cell.export.raw
		}
	}
	if !a.r.spend(a.place, len(result.items)*memberCost) {
		return nil
	}
	// Left unsettled, the answer can share its value with that of a similar node.
	return result
}

func (a *asking) covers(cell cell) bool {
	return a.query.AllEnvs || cell.environment == nil || value.Equal(cell.environment, a.node.environment)
}

// cells returns a column, and records the faults in it that concern the query.
func (a *asking) cells(path []string) []cell {
	lenient := a.query.IgnoreErrors || a.settings.InventoryIgnoreFailedRender
	cells := a.column(path, lenient)
	if a.node.varied {
		i, found := slices.BinarySearch(a.names, a.node.name)
		cells = slices.Clone(cells)
		if !found {
			cells = slices.Insert(cells, i, cell{})
		}
		cells[i] = a.cell(a.node, path, lenient)
	}
	for _, cell := range cells {
		if cell.err != nil && a.covers(cell) && len(a.r.faults) < maxSuggestions {
			for _, fault := range diag.Split(cell.err) {
				a.r.fail(fault.Note("the query in " + withPlace(a.r.pathOf(a.place), a.place.pos) + " reads this for the node " + cell.name))
			}
		}
	}
	return cells
}

// operand returns what a test compares the export with.
func (a *asking) operand(test syntax.Test) value.Value {
	if len(test.Self) == 0 {
		return test.Literal
	}
	target, missing := a.r.follow(a.place, &syntax.Part{Path: test.Self})
	if missing != nil {
		a.r.report(missing)
	}
	if target == nil {
		return nil
	}
	if target.isNone() {
		a.r.fail(diag.Errorf(a.place.pos, "the query in %s compares with %s, which is null", a.r.pathOf(a.place), a.settings.spell(test.Self)))
		return nil
	}
	return a.r.sharedValue(target, nil).value
}
