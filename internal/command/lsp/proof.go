package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/engine/sim"
	"gosalt/internal/command/diff"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// prove compares each node's parameters before and after, and as diff does the states and files of a node of each role.
func (c renaming) prove(ctx context.Context, before, after *site) error {
	if !slices.Equal(namesOf(before.nodes), namesOf(after.nodes)) {
		return errors.New("it would change which nodes there are")
	}
	first, _ := onePerRole(before.nodes)
	rendered := setOf(namesOf(sample(before.nodes, max(len(first), fewNodes))))
	return sim.Each(ctx, before.nodes, nil, func(ctx context.Context, i int, old *node) error {
		fresh := after.nodes[i]
		if old.probe != nil && fresh.probe != nil {
			if key, differs := c.difference("", old.probe.Entry("").Value, fresh.probe.Entry("").Value); differs {
				return fmt.Errorf("it would change %s on %s", key, old)
			}
		}
		if !rendered[old.String()] {
			return nil
		}
		return compare(before.render(ctx, old), after.render(ctx, fresh))
	})
}

func (s *site) render(ctx context.Context, n *node) *sim.Rendering {
	rendering := sim.StartRenderingOf(ctx, s.project, n.Subject)
	rendering.Compile(ctx, n.SLS)
	rendering.Apply(ctx)
	return rendering
}

func compare(old, fresh *sim.Rendering) error {
	if faults := diag.Split(fresh.Err()); len(faults) > len(diag.Split(old.Err())) {
		return fmt.Errorf("it would break %s: %s", old.Subject, faults[len(faults)-1].Summary())
	}
	if old.Pillar == nil || fresh.Pillar == nil {
		return nil
	}
	if changes := diff.Effects(old, fresh); len(changes) > 0 {
		return fmt.Errorf("it would change the %s %s on %s", changes[0].Kind, changes[0].Subject, old.Subject)
	}
	return nil
}

// difference returns the first key that differs in more than the parameter's name.
func (c renaming) difference(key string, old, fresh value.Value) (string, bool) {
	oldMapping, _ := old.(*value.Dict)
	freshMapping, _ := fresh.(*value.Dict)
	if oldMapping == nil || freshMapping == nil || oldMapping.Len() != freshMapping.Len() {
		return key, !diff.Same(value.OrNone(old), value.OrNone(fresh))
	}
	for i := 0; oldMapping != freshMapping && i < oldMapping.Len(); i++ {
		was, is := oldMapping.Entries()[i], freshMapping.Entries()[i]
		below := joinKey(key, value.Text(was.Key))
		isRenamed := was.Key == value.Str(c.old) && is.Key == value.Str(c.fresh) && (key == params || derivesParam(strings.Split(below, ":")))
		if !isRenamed && !diff.Same(was.Key, is.Key) {
			return below, true
		}
		if found, differs := c.difference(below, was.Value, is.Value); differs {
			return found, true
		}
	}
	return "", false
}
