package x509

import (
	"context"
	"fmt"
	"slices"

	"gosalt/states"
)

// PEMManaged is x509.pem_managed.
type PEMManaged struct {
	Target
	Text Material `salt:"text,required" doc:"The PEM text, or the path of a file that holds it."`
}

func (p *PEMManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	blocks, err := p.Text.blocks(env.View())
	if err != nil {
		return states.Plan{}, fmt.Errorf("text: %w", err)
	}
	return p.plan(ctx, env, encodePEM(blocks...), slices.ContainsFunc(blocks, isPrivateKey))
}
