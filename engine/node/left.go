package node

import (
	"context"
	"errors"
	"slices"

	"gosalt/engine"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/internal/undo"
	"gosalt/states"
	"gosalt/states/all"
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

// model is the states against which a run judges what is left behind.
type model struct {
	*engine.Job
	coverage Coverage
	// dismissed, if set, picks what is no longer to be listed.
	dismissed func(host.Thing) bool
}

func (n *Node) ownership(ctx context.Context, of model) journal.Ownership {
	ownership := journal.Ownership{
		Covers: func(sls string) bool { return of.coverage == WholeNode || of.coverage == WholeFiles && of.Holds(sls) },
		Remaining: func(left []journal.Held) []journal.Held {
			host.ExpectThings(n.Host(), thingsOf(left))
			return slices.DeleteFunc(left, func(held journal.Held) bool {
				return of.LooksAfter(held.Thing) || of.dismissed != nil && of.dismissed(held.Thing) || !n.has(ctx, held.Thing)
			})
		},
	}
	secrets := n.Env.Keyring.Secrets
	for _, claim := range of.Claims() {
		if claim.SLS != "" && secrets.Label(claim.Name) == claim.Name {
			ownership.Claims = append(ownership.Claims, claim)
		}
	}
	return ownership
}

func thingsOf(all []journal.Held) []host.Thing {
	things := make([]host.Thing, len(all))
	for i, held := range all {
		things[i] = held.Thing
	}
	return things
}

// listed returns what to show of all that is left.
func (m model) listed(left []journal.Held) []journal.Held {
	if len(left) == 0 {
		return nil
	}
	enclosing := m.Enclosing()
	shown := slices.DeleteFunc(slices.Clone(left), func(held journal.Held) bool { return enclosing[held.Thing] })
	slices.SortStableFunc(shown, func(a, b journal.Held) int { return host.ByUrgency(a.Thing, b.Thing) })
	return shown
}

// recordManaged notes in outcome what no state manages any more. Undo takes the lists back with the run.
func (n *Node) recordManaged(ctx context.Context, of model, recorder *undo.Recorder, outcome *engine.Outcome) ([]journal.Claim, error) {
	book, machine := n.journal(), n.Host()
	written := recorder.Written(ctx)
	if !recorder.IsEmpty() {
		machine = recorder.For(machine, undo.State{})
	}
	ownership := n.ownership(ctx, of)
	managed, err := book.UpdateManaged(machine, ownership, machine.RunMode().IsReal())
	outcome.Unmanaged = thingsOf(of.listed(managed.Left))
	if errors.Is(err, journal.ErrDamaged) {
		lost := diag.Errorf(diag.Pos{}, "%w", err).Note("what earlier runs left behind is no longer listed")
		outcome.Warnings = append(outcome.Warnings, lost)
		return ownership.Claims, nil
	}
	if err == nil && len(written) > 0 {
		err = book.UpdateMarks(machine, managed, func(marks journal.Marks) { mark(marks, written, ownership.Claims) })
	}
	return ownership.Claims, err
}

// mark follows the files that gosalt has created. Only their own state makes one gosalt's again after an edit by hand.
func mark(marks journal.Marks, written []undo.Written, claims []journal.Claim) {
	owned := map[int]journal.Claim{}
	for _, claim := range claims {
		if claim.Kind == host.FileThing {
			owned[claim.State] = claim
		}
	}
	for _, file := range written {
		owner, hasOwner := owned[file.State]
		top := host.Path(owner.Name)
		isOwn := hasOwner && (top.Holds(file.Path) || file.Path.Holds(top))
		last, known := marks[file.Path]
		switch {
		case file.After == undo.Absent:
			delete(marks, file.Path)
		case known && last == file.Before, isOwn && (known && !owner.Merges || file.Before == undo.Absent):
			marks[file.Path] = file.After
		}
	}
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

// seek looks for a record that no state of the run names.
func (n *Node) seek(ctx context.Context, record host.Thing) (bool, error) {
	if goal := n.Site.States.GoalOf(record); goal != nil {
		return goal.Has(ctx, n.Env, record.Name)
	}
	return states.Seek(ctx, n.Env, all.States(), record)
}
