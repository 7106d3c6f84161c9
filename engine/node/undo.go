package node

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/internal/undo"
	"gosalt/internal/value"
	"gosalt/states"
)

// Guard keeps a run from locking its operator out.
type Guard interface {
	// Risk comes before the first change to the firewall, the network, sshd, sudo or an account.
	Risk()
	// Judge comes after a run that has changed something. An error has the run taken back.
	Judge(ctx context.Context, machine host.View, risky bool) error
}

func (n *Node) undoStore() undo.Store { return undo.In(n.Env.Config.StateDir()) }

// startKeeping returns nil for a run within another, and on a simulated node.
func (n *Node) startKeeping() *undo.Recorder {
	record := n.attribution()
	previewsMachine := n.Host().RunMode() == host.Preview && n.Image() == nil
	if record.keeping || n.Env.Fleet != nil || !n.isAttributed() && !previewsMachine {
		return nil
	}
	record.keeping = true
	options := undo.Options{Cache: n.Env.Config.CacheDir(), Mask: n.Env.Keyring.Secrets.Text}
	if n.options.Guard != nil {
		options.OnRisk = n.options.Guard.Risk
	}
	return n.undoStore().Record(n.Host(), options)
}

// endKeeping seals the run, and takes it back at once if the guard objects.
func (n *Node) endKeeping(ctx context.Context, recorder *undo.Recorder, outcome *engine.Outcome) {
	if recorder == nil {
		return
	}
	n.attribution().keeping = false
	touched := !recorder.IsEmpty()
	sealed := recorder.Seal(ctx)
	outcome.Warnings = append(outcome.Warnings, diag.Split(sealed.Fault)...)
	if n.options.Guard == nil || !touched || !outcome.Changed() && sealed.Name == "" {
		return
	}
	if err := n.options.Guard.Judge(ctx, n.Host(), sealed.Risky); err != nil {
		outcome.Err = errors.Join(outcome.Err, n.takeBack(ctx, sealed.Name, err))
	}
}

// takeBack returns the fault of a run that is taken back, with all that has stayed.
func (n *Node) takeBack(ctx context.Context, name string, cause error) error {
	if name == "" {
		return diag.Errorf(diag.Pos{}, "%w, and nothing of the run can be taken back", cause)
	}
	start := time.Now()
	report, err := n.undoStore().Restore(ctx, n.Host(), name)
	if err != nil {
		return diag.Errorf(diag.Pos{}, "%w, and the run could not be taken back: %w", cause, err)
	}
	fault := diag.Errorf(diag.Pos{}, "%w, so the node has taken the run back", cause)
	for _, item := range report.Lost {
		fault = fault.Note(fmt.Sprintf("not taken back: %s (%s)", item.What, item.State.ID))
	}
	for _, item := range report.Done {
		if item.Err != nil {
			fault = fault.Note(fmt.Sprintf("not taken back: %s: %s", item.What, item.Err))
		}
	}
	if report.Salvage != "" {
		fault = fault.Note(salvageNote(report))
	}
	// The run's own entry follows, and this one must not take its place as the last.
	record := *n.attribution()
	record.command = journal.Undo
	if results := undoResults(report, start, false); len(results) > 0 {
		_ = n.journal().AddEntry(n.Host(), record.sign(n.summarise(&engine.Outcome{Results: results}, nil))) // the fault tells all
	}
	return fault
}

// Undo takes back the last run that changed something. It needs no pillar and no states.
func (n *Node) Undo(ctx context.Context, observer engine.Observer) *engine.Outcome {
	n.attribution().command = journal.Undo
	release, err := n.Lock(ctx)
	if err != nil {
		return &engine.Outcome{Err: err}
	}
	defer release()
	start := time.Now()
	report, err := n.undoStore().Restore(ctx, n.Host(), "")
	if errors.Is(err, undo.ErrNothing) {
		return &engine.Outcome{Warnings: diag.Split(err)}
	}
	if err != nil {
		return &engine.Outcome{Err: err}
	}
	outcome := &engine.Outcome{Results: undoResults(report, start, !n.Host().RunMode().IsReal()), Undone: report.Start}
	for _, result := range outcome.Results {
		observer.Starting(result.Chunk.ID, len(outcome.Results))
		observer.Finished(result)
	}
	if report.Stays && n.Host().RunMode().IsReal() {
		outcome.Warnings = diag.Split(errors.New("the next gosalt undo tries this run once more"))
	}
	if report.Salvage != "" {
		outcome.Warnings = diag.Split(errors.New(salvageNote(report)))
	}
	if n.options.Guard != nil && n.Host().RunMode().IsReal() && outcome.Changed() {
		if err := n.options.Guard.Judge(ctx, n.Host(), false); err != nil {
			outcome.Err = diag.Errorf(diag.Pos{}, "%w, and an undo cannot be taken back", err)
		}
	}
	n.finishRecord(outcome, n.recordHistory(outcome, nil))
	return outcome
}

func salvageNote(report *undo.Report) string {
	return "the old contents that were not put back are in " + string(report.Salvage)
}

// undoResults has a result for each state, first for those that cannot be taken back.
func undoResults(report *undo.Report, start time.Time, preview bool) (results []*engine.Result) {
	byState := map[undo.State]*engine.Result{}
	resultOf := func(state undo.State) *engine.Result {
		if byState[state] == nil {
			byState[state] = &engine.Result{Chunk: chunkOf(state, len(results)), Start: start}
			results = append(results, byState[state])
		}
		return byState[state]
	}
	for _, item := range report.Lost {
		result := resultOf(item.State)
		result.Lasting = true
		result.Comment = strings.TrimSpace(result.Comment + "\nCannot be taken back: " + item.What)
	}
	clear(byState)
	for _, item := range joinFailures(report.Done) {
		result := resultOf(item.State)
		if item.Err != nil {
			result.Status = engine.Failed
			result.Err = errors.Join(result.Err, fmt.Errorf("%s: %w", item.What, item.Err))
			continue
		}
		if result.Changes == nil {
			result.Changes = value.NewDict()
		}
		action := item.Action
		if earlier := result.Changes.Field(item.What); earlier != nil {
			action = value.Text(earlier) + ", " + action
		}
		result.Changes.With(item.What, value.Str(action))
		if preview && result.Status != engine.Failed {
			result.Status = engine.Pending
		}
	}
	return results
}

// joinFailures tells a fault once that neighbours share, as do all the packages of a transaction.
func joinFailures(items []undo.Item) (joined []undo.Item) {
	for _, item := range items {
		last := len(joined) - 1
		if last >= 0 && item.Err != nil && item.State == joined[last].State && item.Err.Error() == fmt.Sprint(joined[last].Err) {
			joined[last].What += ", " + item.What
		} else {
			joined = append(joined, item)
		}
	}
	return joined
}

func chunkOf(state undo.State, index int) *low.Chunk {
	declaration := states.Declaration{ID: state.ID, Name: state.ID}
	declaration.Module, declaration.Function, _ = strings.Cut(state.Function, ".")
	if state.File != "" {
		declaration.Pos = (&diag.Source{Name: state.File}).At(state.Line)
	}
	return &low.Chunk{Declaration: declaration, Index: index}
}
