package test

import (
	"context"
	"fmt"
	"maps"

	"gosalt/engine/sim"
	"gosalt/internal/command/diff"
	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/pillar"
)

// reactions has, for each service of the test's states, what it does when the earlier node becomes the test's.
type reactions map[string]diff.Action

func (j *judge) reactions(ctx context.Context) (reactions, error) {
	earlier := j.run.Subject
	earlier.Pillar = value.DeepCopy(earlier.Pillar)
	value.Update(earlier.Pillar, value.DeepCopy(j.Before.Pillar), false)
	own := j.project.WithPillar(func(sources *pillar.Sources) { value.Update(sources.Set, value.DeepCopy(j.Before.Set), false) })
	old := sim.StartRenderingOf(ctx, own, earlier)
	updated := sim.StartRenderingOf(ctx, j.project, j.run.Subject)
	for _, side := range []*sim.Rendering{old, updated} {
		side.Compile(ctx, earlier.SLS)
		side.Apply(ctx)
	}
	if err := old.Err(); err != nil {
		return nil, diff.Blame("before", err)
	}
	found := reactions{}
	for _, state := range updated.States {
		found[state.Name] = ""
	}
	for _, change := range diff.Effects(old, updated) {
		if change.Action == diff.Restarts || change.Action == diff.Reloads {
			found[change.Subject] = change.Action
		}
	}
	return found, nil
}

// check takes true, false, restart or reload.
func (r reactions) check(_ context.Context, service string, want value.Value) error {
	action, isKnown := r[service]
	exactly := map[value.Value]diff.Action{value.Str("restart"): diff.Restarts, value.Str("reload"): diff.Reloads}
	_, isBool := want.(value.Bool)
	switch {
	case !isBool && (want.Type() != "str" || exactly[want] == ""):
		return fmt.Errorf("expected true, false, restart or reload, but got %s", value.Repr(want))
	// Or false would hold for any misspelt name.
	case !isKnown:
		return diag.Errorf(diag.Pos{}, "no state has the name %s", service).Suggest(service, maps.Keys(r))
	case want == value.Bool(action != ""), !isBool && action == exactly[want]:
		return nil
	case action == "":
		return fmt.Errorf("the service %s neither restarts nor reloads", service)
	case isBool:
		return fmt.Errorf("the service %s %s, but should not", service, action)
	}
	return fmt.Errorf("the service %s %s, but should %s", service, action, value.Text(want))
}
