package node

import (
	"context"
	"fmt"
	"slices"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/host"
	"gosalt/internal/host/overlay"
	"gosalt/internal/value"
)

// A state may keep a thing in place without naming it: by another path or an alias, or as a member of a folder or an
// archive. So prune previews the states after its removals, and spares whatever one of them would miss.

// removal is the state that takes a thing away.
type removal struct {
	thing host.Thing
	state *value.Dict
}

func declarationsOf(removals []removal) *value.Dict {
	declarations := value.NewDict()
	for _, one := range removals {
		declarations.With(one.thing.String(), value.DeepCopy(one.state))
	}
	return declarations
}

// spareNeeded leaves of the removals those that no state notices.
func (p *pruning) spareNeeded(ctx context.Context) error {
	if len(p.removals) == 0 {
		return nil
	}
	candidates := p.removals
	p.removals = nil
	before, err := p.previewAfter(ctx, nil)
	if err != nil {
		return err
	}
	usual := map[*low.Chunk]string{}
	for _, result := range before {
		usual[result.Chunk] = outline(result)
	}
	return p.admit(ctx, candidates, usual)
}

// admit halves the candidates until it has found each that upsets a state.
func (p *pruning) admit(ctx context.Context, candidates []removal, usual map[*low.Chunk]string) error {
	all := slices.Concat(p.removals, candidates)
	after, err := p.previewAfter(ctx, all)
	if err != nil {
		return err
	}
	upset := slices.IndexFunc(after, func(result *engine.Result) bool {
		return outline(result) != "" && outline(result) != usual[result.Chunk]
	})
	switch {
	case upset < 0:
		p.removals = all
		return nil
	case len(candidates) == 1:
		p.warn("the %s stays: the state '%s' still needs it", candidates[0].thing, after[upset].Chunk.ID)
		return nil
	}
	half := len(candidates) / 2
	if err := p.admit(ctx, candidates[:half], usual); err != nil {
		return err
	}
	return p.admit(ctx, candidates[half:], usual)
}

// outline is empty for a state with nothing to do. It has no values, which may differ from one preview to the next.
func outline(result *engine.Result) string {
	if !result.Changed() && result.Status != engine.Failed {
		return ""
	}
	return fmt.Sprint(slices.Sorted(result.Changes.Names()))
}

func (p *pruning) previewAfter(ctx context.Context, removals []removal) ([]*engine.Result, error) {
	job, err := p.jobOf(ctx, declarationsOf(removals))
	if err != nil {
		return nil, err
	}
	options := engine.Options{Env: p.Env.Aside(overlay.New(p.Host(), overlay.Options{Preview: true})), Journal: p.journal()}
	job.Run(ctx, options)
	// The results of a preview must not count as claims.
	defer p.model.Forget()
	return p.model.Run(ctx, options).Results, ctx.Err()
}
