package fleet

import (
	"context"

	"gosalt/engine/check"
	"gosalt/engine/sim"
)

// refusal returns why a node would refuse its states. A simulated node is only like the real one, and
// a connection to each is dear, so the real one is asked where the simulated one refuses.
func (f *Fleet) refusal(ctx context.Context, planned *plan, request Request) error {
	refuses, err := check.Refuses(ctx, f.project, sim.Subject{Node: planned.name, SLS: request.SLS})
	if !refuses || err != nil {
		return nil //nolint:nilerr // what cannot be simulated is left to the node's turn
	}
	request.checkOnly = true
	request.Test = true
	// A later stage must not read the mine as it is now.
	own := &Fleet{controller: f.controller, named: f.named}
	defer own.endStage()
	result := own.run(ctx, planned, request, func(func(Observer)) {})
	if result.Status() != Failed {
		return nil
	}
	return result.Err
}
