package node

import (
	"context"
	"errors"
	"slices"
	"time"

	"gosalt/engine"
	"gosalt/internal/host"
	"gosalt/internal/journal"
)

// Coverage says how much of a node's states a run holds, and so what it can tell about the rest.
type Coverage int

// The coverages.
const (
	// SomeStates is a run of one ID, of states given as data, or with exclusions.
	SomeStates Coverage = iota
	// WholeFiles is a run of all states of some SLS files.
	WholeFiles
	// WholeNode is a run of all that the node is to have.
	WholeNode
)

// CoverageOf returns the coverage of a run of the named SLS files or, with none, of all that the node is to have.
func CoverageOf(sls []string) Coverage {
	if len(sls) == 0 {
		return WholeNode
	}
	return WholeFiles
}

// record brings the journal up to date after a run, and notes in outcome what no state manages any more.
func (n *Node) record(ctx context.Context, book *journal.Journal, job *engine.Job, coverage Coverage, outcome *engine.Outcome, write bool) error {
	survey := journal.Survey{
		Covers: func(sls string) bool { return coverage == WholeNode || coverage == WholeFiles && job.Holds(sls) },
		Remaining: func(things []journal.Thing) []journal.Thing {
			for _, thing := range things {
				if thing.Kind == "service" {
					n.host.ExpectUnit(host.UnitNamed(thing.Name))
				}
			}
			return slices.DeleteFunc(things, func(thing journal.Thing) bool { return job.Mentions(thing.Name) || !n.has(ctx, thing) })
		},
	}
	secrets := n.Env.Keyring.Secrets
	for _, claim := range job.Claims() {
		if claim.SLS != "" && secrets.Text(claim.Name) == claim.Name {
			survey.Claims = append(survey.Claims, claim)
		}
	}
	var err error
	outcome.Unmanaged, err = book.UpdateManaged(n.host, survey, write)
	if write && (outcome.Changed() || outcome.Failed()) && len(outcome.Results) > 0 {
		err = errors.Join(err, book.AddRun(n.host, n.summarise(outcome, survey.Claims)))
	}
	return err
}

// has errs on the side of remembering.
func (n *Node) has(ctx context.Context, thing journal.Thing) bool {
	switch thing.Kind {
	case "package":
		packages, err := n.host.Packages(ctx)
		return err != nil || packages.Installed[packages.Normalize(thing.Name)].Version() != ""
	case "service":
		unit, err := n.host.Unit(ctx, host.UnitNamed(thing.Name))
		return err != nil || unit.Active || unit.Boot == host.Enabled
	}
	info, err := host.OrAbsent(n.host.Lstat(host.Path(thing.Name)))
	return err != nil || info.Kind != host.Absent
}

func (n *Node) summarise(outcome *engine.Outcome, claims []journal.Claim) journal.Run {
	start := outcome.Results[0].Start
	run := journal.Run{
		Start: start, Seconds: time.Since(start).Round(time.Millisecond).Seconds(),
		Interrupted: errors.Is(outcome.Err, engine.ErrInterrupted),
	}
	things := make([]string, len(claims))
	for i, claim := range claims {
		things[i] = claim.Name
	}
	slices.Sort(things)
	for _, result := range outcome.Results {
		chunk := result.Chunk
		state := journal.RunState{
			ID: n.Env.Keyring.Secrets.Text(chunk.ID), Function: chunk.FullFunction(), Source: chunk.Pos.String(), Failed: result.Status == engine.Failed,
		}
		if _, isThing := slices.BinarySearch(things, chunk.Name); isThing && chunk.Name != chunk.ID {
			state.Name = chunk.Name
		}
		switch {
		case state.Failed:
			run.Failed++
		case result.Changed():
			run.Changed++
		default:
			run.Unchanged++
			continue
		}
		run.States = append(run.States, state)
	}
	return run
}
