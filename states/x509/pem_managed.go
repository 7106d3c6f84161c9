package x509

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
)

type PEMManaged struct {
	Target
	Text Material `salt:"text,required" doc:"The PEM text, or the path of a file that holds it."`
}

func (p *PEMManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	blocks, err := p.Text.blocks(env.View())
	if err != nil {
		return states.Plan{}, fmt.Errorf("text: %w", err)
	}
	data, exists, err := p.read(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	text := encodePEM(blocks...)
	held := keysIn(env.View(), data, "")
	coming := keysIn(env.View(), []byte(text), "")
	if err := p.checkLoss(env, held, coming); err != nil {
		return states.Plan{}, err
	}
	// A diff would also show the key that goes.
	managed := p.managed(value.Str(text), len(held)+len(coming) > 0)
	if len(coming) > 0 {
		p.keepPrivate(env.View(), managed)
	}
	plan, err := managed.Plan(ctx, env)
	if err != nil || !exists && !p.Create {
		return plan, err
	}
	upkeep := plan.Record
	plan.Record = func(h host.Host) error {
		if err := p.own(env, h, held, coming); err != nil || upkeep == nil {
			return err
		}
		return upkeep(h)
	}
	return plan, nil
}
