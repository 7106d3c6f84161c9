package high

import (
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// state is a declaration with its block.
type state struct {
	*Block
	*Declaration
}

func (s state) reference() Reference { return Reference{Module: s.Module, Target: s.ID} }

// gift is arguments for a declaration. All are collected before any is given, so that `use` copies
// only what was written.
type gift struct {
	to        *Declaration
	arguments []value.Entry
}

type reversal struct {
	*High
	gifts []*gift
	// Salt groups gifts by how their target was spelt, which decides the order of its requisites.
	bySpelling map[spelling]*gift
	// named holds the targets that a requisite has found so far.
	named  map[string]bool
	faults diag.List
}

type spelling struct {
	to   *Declaration
	text string
}

// turnRequisitesAround writes each require_in and its like on the state that it names, and applies `use`.
func (h *High) turnRequisitesAround() error {
	r := reversal{High: h, bySpelling: map[spelling]*gift{}, named: map[string]bool{}}
	for _, block := range h.Blocks {
		if h.excludesSLS(block.SLS) {
			continue
		}
		for _, declaration := range block.Declarations {
			for _, argument := range declaration.Arguments {
				r.collect(state{block, declaration}, argument)
			}
		}
	}
	for _, gift := range r.gifts {
		for _, argument := range gift.arguments {
			gift.to.extend(argument)
		}
	}
	return r.faults.Err()
}

func (r *reversal) collect(from state, argument value.Entry) {
	name := value.Text(argument.Key)
	kind, reversed := strings.CutSuffix(name, "_in")
	if !IsRequisite(name) || name == "listen_in" || !reversed && kind != "use" && kind != "prereq" {
		return
	}
	var earlier []func()
	for reference, pos := range References(argument) {
		if !r.RepeatReversed || reference.Module == WholeSLS {
			earlier = nil
		}
		for _, link := range earlier {
			link()
		}
		for _, other := range r.targets(reference, pos, name) {
			switch name {
			case "use":
				r.lend(other, from)
			case "use_in":
				r.lend(from, other)
			case "prereq":
				r.link(other, other.ID, "prerequired", from.reference(), pos)
			case "prereq_in":
				r.link(from, from.ID, "prerequired", reference, pos)
				fallthrough
			default:
				link := func() { r.link(other, reference.Target, kind, from.reference(), pos) }
				link()
				earlier = append(earlier, link)
			}
		}
	}
}

func (r *reversal) targets(reference Reference, pos diag.Pos, requisite string) []state {
	blocks := r.find(reference)
	_, isSLS := r.Includes[reference.Target]
	if len(blocks) != 1 && requisite != "prereq" && (reference.Module != WholeSLS || !isSLS) {
		_, err := r.only(reference, pos, "apply "+requisite+" to")
		// Salt checks the module of only the first requisite that names an ID.
		unchecked := r.named[reference.Target] && len(blocks) == 0
		switch {
		case reference.Module != AnyModule && reference.Module != WholeSLS && !strings.HasPrefix(requisite, "use") && !unchecked:
			r.faults.Add(err)
		case len(blocks) == 0:
			r.Warnings = append(r.Warnings, diag.Split(err)...)
		}
	}
	if len(blocks) == 1 {
		r.named[reference.Target] = true
	}
	var found []state
	for _, block := range blocks {
		for i, declaration := range block.Declarations {
			if reference.Module == WholeSLS || reference.Module == declaration.Module || reference.Module == AnyModule && i == 0 {
				found = append(found, state{block, declaration})
			}
		}
	}
	return found
}

func (r *reversal) giftFor(to state, text string) *gift {
	key := spelling{to.Declaration, text}
	if r.bySpelling[key] == nil {
		r.bySpelling[key] = &gift{to: to.Declaration}
		r.gifts = append(r.gifts, r.bySpelling[key])
	}
	return r.bySpelling[key]
}

func (r *reversal) link(to state, text, kind string, reference Reference, pos diag.Pos) {
	gift := r.giftFor(to, text)
	i := slices.IndexFunc(gift.arguments, func(argument value.Entry) bool { return argument.Key == value.Str(kind) })
	if i < 0 {
		i, gift.arguments = len(gift.arguments), append(gift.arguments, value.Entry{Key: value.Str(kind), Value: value.NewList(), Pos: pos})
	}
	list := gift.arguments[i].Value.(*value.List)
	list.Items, list.Places = append(list.Items, reference.value()), append(list.Places, pos)
}

// lend copies the arguments that the borrower does not set, apart from its name and requisites.
func (r *reversal) lend(lender, borrower state) {
	gift := r.giftFor(borrower, borrower.ID)
	for _, argument := range lender.Arguments {
		if name := value.Text(argument.Key); name != "name" && name != "names" && !IsRequisite(name) && !borrower.has(name) {
			gift.arguments = append(gift.arguments, argument)
		}
	}
}
