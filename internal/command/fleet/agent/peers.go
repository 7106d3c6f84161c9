package agent

import (
	"context"
	"io"

	"gosalt/engine/node"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/minion/peer"
	"gosalt/internal/value"
)

// remotePeers reaches other nodes through the controller.
type remotePeers struct{ agent *agent }

func (p remotePeers) Call(_ context.Context, call peer.Call) (value.Value, error) {
	encoded, err := wire.PeerCallOf(call)
	if err != nil {
		return nil, err
	}
	reply, err := p.agent.ask(wire.FromNode{Call: encoded})
	if err != nil {
		return nil, err
	}
	return reply.Answer.Value()
}

// serve answers the call of another node.
func (a *agent) serve(ctx context.Context, target *node.Node, task *wire.Task) (value.Value, error) {
	arguments, err := task.Call.Arguments()
	if err != nil {
		return nil, err
	}
	if task.Call.Preview {
		target.Preview()
	}
	caller := peer.Caller{Name: task.Caller, Matches: func(expression string) (bool, error) {
		reply, err := a.ask(wire.FromNode{CallerMatches: expression})
		if err != nil {
			return false, err
		}
		return reply.Matches, nil
	}}
	answer, _, err := target.Call(peer.For(ctx, caller), task.Call.Function, arguments)
	return answer, err
}

func (p remotePeers) Push(name string, content io.Reader) error {
	for first := true; ; first = false {
		piece, err := io.ReadAll(io.LimitReader(content, wire.MaxPieces))
		if err != nil {
			return err
		}
		part := &wire.Push{Path: name, Content: piece, First: first, Last: len(piece) < wire.MaxPieces}
		if _, err := p.agent.ask(wire.FromNode{Push: part}); err != nil || part.Last {
			return err
		}
	}
}
