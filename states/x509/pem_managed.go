package x509

import (
	"context"
	"fmt"

	"gosalt/internal/value"
	"gosalt/modules/x509"
	"gosalt/states"
)

type PEMManaged struct {
	Target
	Text x509.Material `salt:"text,required" doc:"The PEM text, or the path of a file that holds it."`
}

func (p *PEMManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	given, err := p.Text.Load(env.View(), "")
	if err != nil {
		return states.Plan{}, fmt.Errorf("text: %w", err)
	}
	file, err := p.draft(env.View(), "text", "")
	if err != nil {
		return states.Plan{}, err
	}
	held := file.held(env.View(), "")
	coming := keysIn(env.View(), given, "")
	if err := p.checkLoss(env, held, coming); err != nil {
		return states.Plan{}, err
	}
	// A diff would also show the key that goes.
	managed := p.managed(value.Str(x509.EncodePEM(given.Blocks...)), len(held)+len(coming) > 0)
	if len(coming) > 0 {
		p.keepPrivate(env.View(), managed, withKey)
	}
	plan, err := managed.Plan(ctx, env)
	if err != nil || file.unwanted() {
		return plan, err
	}
	return p.owning(env, plan, held, coming), nil
}
