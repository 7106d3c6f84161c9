package wire

import (
	"errors"
	"fmt"
	"time"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
)

// maxText bounds a name, comment or message, so that no honest report reaches the limit of a message.
const maxText = 64 << 10

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return fmt.Sprintf("%s… (%d more bytes)", text[:maxText], len(text)-maxText)
}

// Place is a diag.Pos without the text of its file.
type Place struct {
	File string `json:",omitempty"`
	Line int    `json:",omitempty"`
}

func placeOf(pos diag.Pos) Place {
	if !pos.Known() {
		return Place{}
	}
	return Place{pos.Source.Name, int(pos.Line)}
}

func (p Place) pos() diag.Pos {
	if p.File == "" {
		return diag.Pos{}
	}
	return (&diag.Source{Name: p.File}).At(p.Line)
}

// Fault is a diag.Error.
type Fault struct {
	Place
	Message, Excerpt string
	Notes            []string
}

// Faults are the members of an error.
type Faults []Fault

// FaultsOf takes faults whose secrets are masked.
func FaultsOf(faults []*diag.Error) Faults {
	var sent Faults
	for _, fault := range faults {
		sent = append(sent, Fault{placeOf(fault.Pos), clip(fault.Cause.Error()), clip(fault.SourceLine()), fault.Notes})
	}
	return sent
}

// Err returns the faults as one error, or nil.
func (f Faults) Err() error {
	var faults diag.List
	for _, fault := range f {
		faults.Add(&diag.Error{Pos: fault.pos(), Cause: errors.New(fault.Message), Excerpt: fault.Excerpt, Notes: fault.Notes})
	}
	return faults.Err()
}

// State is an engine.Result.
type State struct {
	Place
	ID, Name, SLS, Module, Function string
	Comment                         string
	Duration                        time.Duration

	Status             engine.Status `json:",omitempty"`
	Changes            Data          `json:",omitempty"`
	Faults             Faults        `json:",omitempty"`
	Blocked, Unknown   bool          `json:",omitempty"`
	Lasting            bool          `json:",omitempty"`
	Triggers, Warnings []string      `json:",omitempty"`
	Caveat             string        `json:",omitempty"`
	// Index is the state's place in its job, and Causes has that of the failure which blocked it.
	Index  int   `json:",omitempty"`
	Causes []int `json:",omitempty"`
}

// StateOf takes a masked result. Changes that need more than room bytes give way to a note.
func StateOf(result *engine.Result, room int) *State {
	chunk := result.Chunk
	state := &State{
		Place: placeOf(chunk.Pos), ID: clip(chunk.ID), Name: clip(chunk.Name), SLS: chunk.SLS, Module: chunk.Module, Function: chunk.Function,
		Comment: clip(result.Comment), Duration: result.Duration, Status: result.Status, Faults: FaultsOf(diag.Split(result.Err)),
		Blocked: result.Blocked, Unknown: result.Unknown, Triggers: result.Triggers, Warnings: result.Warnings, Caveat: result.Caveat,
	}
	state.Index = chunk.Index
	state.Lasting = result.Lasting
	if result.Changes.Len() > 0 {
		var err error
		state.Changes, err = Encode(result.Changes)
		if err != nil || len(state.Changes) > room {
			state.Changes, _ = Encode(value.NewDict().With("omitted", value.Str("the changes are too large to report")))
		}
	}
	return state
}

// Result checks the state.
func (s *State) Result() (*engine.Result, error) {
	changes, err := s.Changes.Dict()
	if err != nil || s.Status < engine.Succeeded || s.Status > engine.Failed || s.Blocked && len(s.Faults) == 0 {
		return nil, ErrMalformed
	}
	chunk := &low.Chunk{Index: s.Index}
	chunk.Declaration = states.Declaration{ID: s.ID, Name: s.Name, SLS: s.SLS, Module: s.Module, Function: s.Function, Pos: s.pos()}
	if len(s.Causes) > 0 {
		chunk.Loose = []*low.Chunk{{Index: s.Causes[0]}}
	}
	return &engine.Result{
		Chunk: chunk, Lasting: s.Lasting,
		Report: states.Report{Comment: s.Comment, Changes: changes, Warnings: s.Warnings},
		Status: s.Status, Err: s.Faults.Err(), Blocked: s.Blocked, Unknown: s.Unknown, Triggers: s.Triggers, Caveat: s.Caveat, Duration: s.Duration,
	}, nil
}

// Ending is an engine.Outcome without its results, which have gone before.
type Ending struct {
	Faults, Warnings Faults       `json:",omitempty"`
	NotRun           int          `json:",omitempty"`
	Unmanaged        []host.Thing `json:",omitempty"`
	Undone           time.Time    `json:",omitzero"`
}

// EndingOf takes a masked outcome.
func EndingOf(outcome *engine.Outcome) Ending {
	return Ending{FaultsOf(diag.Split(outcome.Err)), FaultsOf(outcome.Warnings), outcome.NotRun, outcome.Unmanaged, outcome.Undone}
}

// Outcome joins the ending to its results.
func (e Ending) Outcome(results []*engine.Result) *engine.Outcome {
	return &engine.Outcome{
		Results: results, Err: e.Faults.Err(), Warnings: diag.Split(e.Warnings.Err()),
		NotRun: e.NotRun, Unmanaged: e.Unmanaged, Undone: e.Undone,
	}
}
