package agent

import (
	"context"
	"errors"
	"sync/atomic"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/host"
)

// guard has a run taken back that has locked the controller out.
type guard struct {
	agent *agent
	// atRisk is set from a change that could do so until the verdict.
	atRisk atomic.Bool
}

func (g *guard) Risk() {
	g.atRisk.Store(true)
	_ = g.agent.link.Send(wire.FromNode{Risk: true}) // listen notices a lost controller
}

func (g *guard) Judge(ctx context.Context, machine host.View, risky bool) error {
	defer g.atRisk.Store(false)
	if isGoingDown(ctx, machine) {
		return nil
	}
	_, err := g.agent.ask(wire.FromNode{Login: true})
	if err == nil || errors.Is(err, errGone) && !risky || isGoingDown(ctx, machine) {
		return nil
	}
	return err
}

// isGoingDown also holds before a scheduled shutdown, when only root may log in.
func isGoingDown(ctx context.Context, machine host.View) bool {
	_, unscheduled := machine.Stat("/run/systemd/shutdown/scheduled")
	_, open := machine.Stat("/run/nologin")
	return unscheduled == nil && open == nil || host.IsShuttingDown(ctx, machine)
}

// onLoss says how to stop without the controller. A state may hang for long on a network that the run has cut.
func (g *guard) onLoss() wire.Stop {
	if g.atRisk.Load() {
		return wire.AtOnce
	}
	return wire.AfterState
}
