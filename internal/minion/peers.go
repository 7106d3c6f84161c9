package minion

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion/peer"
	"gosalt/internal/value"
)

// CallPeer runs a function on another node, in this node's mode: a preview has it previewed there, and a
// simulated node answers host.ErrDeferred.
func (e *Env) CallPeer(ctx context.Context, node, function string, arguments value.Args) (value.Value, error) {
	mode := e.View().RunMode()
	switch {
	case mode.IsOffline():
		return nil, fmt.Errorf("a simulated node reaches no other, so %w", host.ErrDeferred)
	case e.Peers == nil:
		return nil, peer.ErrNoFleet
	}
	return e.Peers.Call(ctx, peer.Call{Node: node, Function: function, Arguments: arguments, Preview: !mode.IsReal()})
}
