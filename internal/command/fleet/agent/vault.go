package agent

import (
	"context"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/minion/vault"
	"gosalt/internal/value"
)

// askVault has the controller ask, since a node holds no token.
func (a *agent) askVault(_ context.Context, _ vault.Node, question vault.Question) (vault.Answer, error) {
	reply, err := a.ask(wire.FromNode{Vault: &question})
	if err != nil {
		return vault.Answer{}, err
	}
	parts, err := reply.Mapping.Dict()
	var answer vault.Answer
	answer.Data, _ = parts.Field("data").(*value.Dict)
	answer.Metadata, _ = parts.Field("metadata").(*value.Dict)
	return answer, err
}
