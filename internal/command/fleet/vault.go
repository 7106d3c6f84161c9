package fleet

import (
	"context"

	"gosalt/engine/node"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/minion/vault"
	"gosalt/internal/value"
)

// vaultFor answers a node's questions to Vault, with its policies. Those are settled here: once the node has
// a task, it cannot be asked for grains.
func (f *Fleet) vaultFor(ctx context.Context, member *node.Node) func(vault.Question) (wire.Data, error) {
	env := *member.Env
	env.Vault = f.project.Vault.For(env.AsVaultSees())
	// A node that others call outlives the context of its first call.
	ctx = context.WithoutCancel(ctx)
	return func(question vault.Question) (wire.Data, error) {
		answer, err := env.AskVault(ctx, question)
		if err != nil {
			return nil, err
		}
		parts := value.NewDict()
		if answer.Data != nil {
			parts.With("data", answer.Data)
		}
		if answer.Metadata != nil {
			parts.With("metadata", answer.Metadata)
		}
		return wire.Encode(parts)
	}
}
