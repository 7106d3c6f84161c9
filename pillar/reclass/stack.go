package reclass

import (
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// layered is the state of a stack after some of its layers.
type layered struct {
	// run holds what later layers have not replaced: one scalar, or lists, or mappings.
	run []piece
	// forgiven is the last missing reference that a later layer may yet make harmless.
	forgiven *miss
}

// piece is a layer of a stack, and what it turned out to be.
type piece struct {
	layer, shape *term
}

func (l *layered) holdsContainer() bool { return len(l.run) > 0 && l.run[0].shape.isContainer() }

// stackShape merges the layers of a stack. Each is evaluated even if a later one replaces it, as in reclass.
func (r *resolver) stackShape(stack *term) *term {
	var room [4]piece
	state := layered{run: room[:0]}
	var constant *term
	for i, layer := range stack.items {
		shape, missing := r.tryShape(layer)
		if missing != nil {
			if !r.settings.IgnoreOverwrittenMissingReferences || missing.nested || state.holdsContainer() || i == len(stack.items)-1 {
				return r.report(missing)
			}
			state.forgiven, shape = missing, scalarAt(layer, value.None)
			r.overwritten = append(r.overwritten, overwritten{layer: layer, key: missing.key})
		}
		switch {
		case shape == nil:
			return nil
		case constant == nil:
			state.run = r.lay(state.run, piece{layer, shape})
			if state.run == nil {
				return nil
			}
			if layer.constant {
				constant = layer
			}
		case r.settings.StrictConstantParameters:
			return r.fail(diag.Errorf(layer.pos, "cannot change the constant %s", r.pathOf(layer)).
				Note("it is made constant at " + constant.pos.String()))
		}
	}
	if state.forgiven != nil && state.holdsContainer() {
		return r.report(state.forgiven)
	}
	return r.mergeRun(state.run)
}

func scalarAt(place *term, v value.Value) *term {
	scalar := place.derive(scalarTerm, nil)
	scalar.resolved = resolvedScalar(v)
	return scalar
}

// lay returns run with next on top of it, or nil if their types clash.
func (r *resolver) lay(run []piece, next piece) []piece {
	if len(run) == 0 || next.layer.override || run[0].shape.isNone() {
		return append(run[:0], next)
	}
	earlier, settings := run[len(run)-1], r.settings
	below, above := earlier.shape, next.shape
	allowed, setting := false, ""
	switch {
	case below.kind == above.kind && above.isContainer():
		return append(run, next)
	case below.kind == above.kind:
		allowed = true
	case above.kind == scalarTerm:
		allowed, setting = settings.AllowScalarOverDict, "allow_scalar_over_dict"
		if below.kind == listTerm {
			allowed, setting = settings.AllowScalarOverList, "allow_scalar_over_list"
		}
		if above.isNone() {
			allowed, setting = allowed || settings.AllowNoneOverride, "allow_none_override"
		}
	case below.kind == scalarTerm && above.kind == mappingTerm:
		allowed, setting = settings.AllowDictOverScalar, "allow_dict_over_scalar"
	case below.kind == scalarTerm:
		setting = "allow_list_over_scalar"
		if settings.AllowListOverScalar {
			return append(run[:0], piece{earlier.layer, below.derive(listTerm, []*term{below})}, next)
		}
	}
	if allowed {
		return append(run[:0], next)
	}
	r.fail(r.clash(earlier, next, setting))
	return nil
}

func (r *resolver) clash(earlier, next piece, setting string) *diag.Error {
	fix := "write " + r.settings.OverridePrefix + next.layer.name() + " to replace it"
	if setting != "" {
		fix += ", or set " + setting
	}
	return diag.Errorf(next.layer.pos, "cannot merge %s over %s in %s", describe(next.shape), describe(earlier.shape), r.pathOf(next.layer)).
		Note("the earlier value is at " + earlier.layer.pos.String()).Note(fix)
}

func describe(shape *term) string {
	switch {
	case shape.kind == mappingTerm:
		return "a mapping"
	case shape.kind == listTerm:
		return "a list"
	case shape.isNone():
		return "null"
	}
	return "a scalar"
}

func (r *resolver) mergeRun(run []piece) *term {
	if len(run) == 1 {
		return run[0].shape
	}
	shapes := make([]*term, len(run))
	for i, piece := range run {
		shape := piece.shape
		if shape.kind == listTerm && !r.spend(piece.layer, len(shape.items)*memberCost) {
			return nil
		}
		if shape.kind == mappingTerm {
			if !r.spend(piece.layer, len(shape.items)*mappingItemCost) {
				return nil
			}
			shape = r.settings.cook(shape)
			if shape == piece.shape && shape != piece.layer {
				shape = seal(shape)
			}
		}
		shapes[i] = shape
	}
	return mergeAlike(shapes)
}

// seal returns a referenced mapping as a merge sees it: its members are finished values, and the
// prefixes that shaped them have no further effect.
func seal(mapping *term) *term {
	sealed := mapping.derive(mappingTerm, make([]*term, len(mapping.items)))
	sealed.index = mapping.index
	for i, item := range mapping.items {
		if item.prefixed() || item.kind == mappingTerm || item.kind == stackTerm {
			alias := item.derive(aliasTerm, mapping.items[i:i+1])
			alias.resolved, item = item.resolved, alias
		}
		sealed.items[i] = item
	}
	return sealed
}
