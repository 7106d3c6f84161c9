package engine

import (
	"slices"
	"time"

	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/undo"
	"gosalt/states"
)

// Status is a state's verdict.
type Status int

// The verdicts, which Salt calls True, None and False.
const (
	Succeeded Status = iota
	// Pending means that the state would change something, or that only a real run can tell.
	Pending
	Failed
)

// Result is what became of one state.
type Result struct {
	Chunk  *low.Chunk
	Status Status
	states.Report
	// Err is why the state failed.
	Err error
	// Blocked marks a failure that only follows from that of a requisite.
	Blocked bool
	// Skipped marks a state that onchanges or onfail kept from running.
	Skipped bool
	// Guarded marks a state that onlyif, unless or creates kept from running.
	Guarded bool
	// Unknown marks a Pending state whose effect a simulated host could not work out.
	Unknown bool
	// Awaited is what a simulation forgave: host.ErrDeferred, or something missing that an earlier state may supply.
	Awaited error
	// Unlikely says why those states will hardly supply the account or record Lacking, or is empty.
	Unlikely string
	Lacking  host.Thing
	// Unanswered marks a state that ran because a simulated node had no answer for its guard.
	Unanswered bool
	// Unlogged marks a state with no_log.
	Unlogged bool
	// Parallel marks a state that let others run meanwhile.
	Parallel bool
	// Reacted marks a state that ran, and then reacted to a watch.
	Reacted bool
	// Lasting marks what undo cannot take back.
	Lasting bool
	// Triggers are the IDs of the states whose changes made this one run.
	Triggers []string
	// Caveat says what a simulated verdict rests on, if a real run could overturn it.
	Caveat   string
	Start    time.Time
	Duration time.Duration

	occasion
	guards undo.Guards
}

// occasion is why a state runs.
type occasion struct {
	// reacting is set while it does what changes of the causes have called for, and watching if that is for a watch or listen.
	reacting, watching bool
	causes             []*low.Chunk
}

// Changed reports whether the state changed something or would.
func (r *Result) Changed() bool { return r.Status == Pending || r.Changes.Len() > 0 }

// Unplaced returns why the state failed, with a place only where that tells more than the state's own.
func (r *Result) Unplaced() error {
	return diag.Each(r.Err, func(fault *diag.Error) {
		if fault.Pos == r.Chunk.Pos {
			fault.Pos = diag.Pos{}
			fault.Excerpt = ""
		}
	})
}

func (r *Result) fail(err error) *Result {
	r.Status, r.Err = Failed, diag.At(r.Chunk.Pos, err)
	return r
}

// Outcome is the results of a run, in the order in which the states started.
type Outcome struct {
	Results []*Result
	// Warnings are faults that did not stop a state, such as an argument that it does not know.
	Warnings []*diag.Error
	// NotRun counts the states that failhard or an interrupt left out.
	NotRun int
	// Unmanaged is what earlier runs have created and no state manages any more.
	Unmanaged []host.Thing
	// Undone is when the run began that this one takes back.
	Undone time.Time
	// Err is a fault of the run as a whole, such as an interrupt or a failed sync.
	Err error
}

// Failed reports whether any state, or the run itself, failed.
func (o *Outcome) Failed() bool {
	return o.Err != nil || slices.ContainsFunc(o.Results, func(result *Result) bool { return result.Status == Failed })
}

// Changed reports whether any state changed something or would.
func (o *Outcome) Changed() bool { return slices.ContainsFunc(o.Results, (*Result).Changed) }
