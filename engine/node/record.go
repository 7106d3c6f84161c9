package node

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"gosalt/engine"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/modules/event"
)

// Coverage says how much of a node's states a run holds, and so what it can tell about the rest.
type Coverage int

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
func (n *Node) record(ctx context.Context, job *engine.Job, coverage Coverage, outcome *engine.Outcome) error {
	book, machine := n.journal(), n.Host()
	write := machine.RunMode().IsReal()
	ownership := journal.Ownership{
		Covers: func(sls string) bool { return coverage == WholeNode || coverage == WholeFiles && job.Holds(sls) },
		Remaining: func(things []host.Thing) []host.Thing {
			host.ExpectThings(machine, things)
			return slices.DeleteFunc(things, func(thing host.Thing) bool { return job.LooksAfter(thing) || !n.has(ctx, thing) })
		},
	}
	secrets := n.Env.Keyring.Secrets
	for _, claim := range job.Claims() {
		if claim.SLS != "" && secrets.Label(claim.Name) == claim.Name {
			ownership.Claims = append(ownership.Claims, claim)
		}
	}
	var err error
	outcome.Unmanaged, err = book.UpdateManaged(machine, ownership, write)
	if errors.Is(err, journal.ErrDamaged) {
		lost := diag.Errorf(diag.Pos{}, "%w", err).Note("what earlier runs left behind is no longer listed")
		outcome.Warnings = append(outcome.Warnings, lost)
		err = nil
	}
	record := n.attribution()
	events := event.Take(n.Env)
	record.previewed = record.previewed || !write
	if !write || len(outcome.Results) == 0 {
		return err
	}
	entry := n.summarise(outcome, ownership.Claims)
	entry.Events = events
	if outcome.Changed() || outcome.Failed() || len(events) > 0 {
		added := book.AddEntry(machine, record.sign(entry))
		entry.Detailed = added == nil
		err = errors.Join(err, added)
	}
	record.last = &entry
	return err
}

// recordEvents gives the events that no run of states has taken an entry of their own.
func (n *Node) recordEvents() error {
	events := event.Take(n.Env)
	if len(events) == 0 || !n.Host().RunMode().IsReal() {
		return nil
	}
	record := n.attribution()
	entry := record.sign(journal.Entry{Start: time.Now(), States: []journal.EntryState{}, Events: events})
	if err := n.journal().AddEntry(n.Host(), entry); err != nil {
		return err
	}
	entry.Detailed = true
	record.last = cmp.Or(record.last, &entry)
	return nil
}

// has errs on the side of remembering.
func (n *Node) has(ctx context.Context, thing host.Thing) bool {
	if !thing.IsRecord() {
		there, err := host.Has(ctx, n.Host(), thing)
		return there || err != nil
	}
	there, err := n.seek(ctx, thing)
	return there || err != nil
}

func (n *Node) summarise(outcome *engine.Outcome, claims []journal.Claim) journal.Entry {
	start := outcome.Results[0].Start
	run := journal.Entry{Start: start, Seconds: secondsSince(start)}
	run.Interrupted = errors.Is(outcome.Err, engine.ErrInterrupted)
	run.Error = outcome.Err != nil && !run.Interrupted
	if !outcome.Changed() && !outcome.Failed() {
		run.Unchanged = len(outcome.Results)
		return run
	}
	things := make([]string, len(claims))
	for i, claim := range claims {
		things[i] = claim.Name
	}
	slices.Sort(things)
	for _, result := range outcome.Results {
		chunk := result.Chunk
		state := journal.EntryState{
			ID: n.Env.Keyring.Secrets.Label(chunk.ID), Function: chunk.FullFunction(), Source: chunk.Pos.String(), Failed: result.Status == engine.Failed,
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
