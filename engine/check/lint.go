package check

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/py/clock"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/states"
)

// lint warns of what a run lets pass.
func (t *trial) lint() {
	owners := map[string]engine.Decoded{}
	for _, chunk := range t.Job.Chunks() {
		state := t.Job.Decoded(chunk)
		t.lintDownload(state)
		t.lintCommands(state)
		t.lintOwner(state, owners)
	}
}

func (t *trial) has(code Code, chunk *low.Chunk) bool {
	return slices.ContainsFunc(t.faults, func(f *fault) bool { return f.code == code && f.chunk == chunk })
}

func (t *trial) lintDownload(state engine.Decoded) {
	_, commands := state.State.(states.Commander)
	if state.Arguments.Field("source") == nil || state.State == nil || !args.Declares(state.State, "source_hash") && !commands {
		return
	}
	var source cp.Source
	if err := args.Pick(&source, state.Arguments); err != nil || source.Hash != "" && !source.SkipVerify {
		return
	}
	for _, candidate := range source.Candidates {
		if cp.IsRemote(candidate.URL) && (candidate.Hash == "" || source.SkipVerify) && !t.has(UnverifiedDownload, state.Chunk) {
			t.warn(UnverifiedDownload, state.Chunk, diag.Errorf(state.Place("source"), "%s is downloaded without a hash to check it", cp.Redact(candidate.URL)))
		}
	}
}

func (t *trial) lintCommands(state engine.Decoded) {
	commander, commands := state.State.(states.Commander)
	if commands && !slices.Contains([]string{"sh", "bash", "dash"}, path.Base(cmp.Or(commander.Interpreter(), "sh"))) {
		return
	}
	keys := []string{"onlyif", "unless", "check_cmd"}
	if _, isLine := state.State.(states.OneLiner); isLine {
		keys = append(keys, "name")
	}
	for _, key := range keys {
		commands := value.NewList(state.Arguments.Field(key))
		if list, ok := state.Arguments.Field(key).(*value.List); ok {
			commands = list
		}
		for i, item := range commands.Items {
			if command, ok := item.(value.Str); ok {
				source := diag.Inline(commands.Pos(i).Or(state.Place(key)), string(command))
				if broken := t.parseOnce(".sh", source); broken != nil {
					t.warn(ShellSyntax, state.Chunk, broken)
				}
			}
		}
	}
}

func parseShell(source *diag.Source) *diag.Error {
	_, err := syntax.NewParser().Parse(strings.NewReader(source.Text), "")
	if broken, ok := errors.AsType[syntax.ParseError](err); ok {
		return diag.Errorf(source.At(int(broken.Pos.Line())), "the shell command does not parse: %s", broken.Text)
	}
	return nil
}

// lintOwner lets states share a folder, one state set the permissions of another's file, and guards choose
// between two.
func (t *trial) lintOwner(state engine.Decoded, owners map[string]engine.Decoded) {
	if sharing(state) == states.WithAnyone || state.Definition.Subject != host.FileThing {
		return
	}
	for _, thing := range states.Owned(state.State) {
		first, taken := owners[thing.Name]
		switch {
		case !taken:
			owners[thing.Name] = state
		case sharing(first) == states.AsFolder && sharing(state) == states.AsFolder, first.Guarded() && state.Guarded():
		default:
			t.warn(SharedPath, state.Chunk, diag.Errorf(state.Pos, "%s is managed by both '%s' and '%s'", thing.Name, first.ID, state.ID).
				Note("the other is at "+first.Pos.String()))
		}
	}
}

func sharing(state engine.Decoded) states.Sharing {
	if sharer, ok := state.State.(states.Sharer); ok {
		return sharer.Sharing()
	}
	return states.Alone
}

// repeat compiles and applies the subject again, on the machine as the first pass left it.
func (t *trial) repeat(ctx context.Context) {
	// The day, hour, minute and second all differ.
	const later = 25*time.Hour + time.Minute + time.Second
	ctx = clock.Stop(ctx, clock.Now(ctx).Add(later))
	again := t.Again(ctx)
	defer again.Close()
	if again.LoadPillar(ctx, t.Subject.Pillar) != nil {
		return
	}
	_ = again.Compile(ctx) // the first pass has reported the faults
	shared := func(chunk *low.Chunk) bool {
		return slices.ContainsFunc(t.faults, func(f *fault) bool { return f.code == SharedPath && f.chunk.Name == chunk.Name })
	}
	// What the first pass could not do, the second may well do for the first time.
	done := map[string]bool{}
	for _, result := range t.Outcome.Results {
		done[result.Chunk.Tag()] = result.Status == engine.Succeeded
	}
	// guessed holds the names of the states that may have run only because their guards had no answer.
	guessed := map[string]bool{}
	for _, result := range again.Apply(ctx, nil).Results {
		state := again.Job.Decoded(result.Chunk)
		guessed[state.Name] = guessed[state.Name] || result.Unanswered && result.Changed()
		switch {
		case !result.Changed() || result.Status == engine.Failed || len(result.Triggers) > 0 || shared(result.Chunk):
		case guessed[state.Name] || t.isUnderQuestion(state.Pos):
		case result.Status == engine.Succeeded && done[state.Tag()]:
			t.warn(NotIdempotent, result.Chunk, diag.Errorf(state.Pos, "'%s' changes something again on a second run", state.ID).Note(result.Comment))
		case result.Status == engine.Pending && runsEachTime(state):
			t.warn(NotIdempotent, result.Chunk, diag.Errorf(state.Pos, "'%s' runs its command on every run", state.ID).
				Note("give it creates, unless, onlyif or onchanges"))
		}
	}
}

func runsEachTime(state engine.Decoded) bool {
	commander, commands := state.State.(states.Commander)
	return commands && commander.Repeats() && !state.Guarded() &&
		!slices.ContainsFunc(state.Requisites, func(requisite low.Requisite) bool { return requisite.Kind == low.Prereq })
}
