package node

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"gosalt/engine"
	"gosalt/internal/minion/journal"
	"gosalt/modules/event"
)

// recordHistory notes a run of states, whose claims name the things that it may show.
func (n *Node) recordHistory(outcome *engine.Outcome, claims []journal.Claim) (err error) {
	book, machine := n.journal(), n.Host()
	write := machine.RunMode().IsReal()
	record := n.attribution()
	events := event.Take(n.Env)
	record.previewed = record.previewed || !write
	if !write || len(outcome.Results) == 0 {
		return nil
	}
	entry := n.summarise(outcome, claims)
	entry.Events = events
	if outcome.Changed() || outcome.Failed() || len(events) > 0 {
		err = book.AddEntry(machine, record.sign(entry))
		entry.Detailed = err == nil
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
