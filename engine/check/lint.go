package check

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/states"
	"gosalt/states/file"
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
	if state.Arguments.Field("source") == nil || state.State == nil || !args.Declares(state.State, "source_hash") && state.Module != "cmd" {
		return
	}
	var source cp.Source
	if _, err := args.BindKnown(&source, value.Args{Keywords: state.Arguments}); err != nil || source.Hash != "" && !source.SkipVerify {
		return
	}
	for _, candidate := range source.Candidates {
		if cp.IsRemote(candidate.URL) && (candidate.Hash == "" || source.SkipVerify) && !t.has(UnverifiedDownload, state.Chunk) {
			t.warn(UnverifiedDownload, state.Chunk, diag.Errorf(state.Place("source"), "%s is downloaded without a hash to check it", cp.Redact(candidate.URL)))
		}
	}
}

func (t *trial) lintCommands(state engine.Decoded) {
	if shell, ok := state.Arguments.Field("shell").(value.Str); ok && state.Module == "cmd" && !slices.Contains([]string{"sh", "bash", "dash"}, path.Base(string(shell))) {
		return
	}
	keys := []string{"onlyif", "unless", "check_cmd"}
	if state.Module == "cmd" && slices.Contains([]string{"run", "wait", "watch"}, state.Function) {
		keys = append(keys, "name")
	}
	for _, key := range keys {
		commands := value.NewList(state.Arguments.Field(key))
		if list, ok := state.Arguments.Field(key).(*value.List); ok {
			commands = list
		}
		for i, item := range commands.Items {
			if command, ok := item.(value.Str); ok {
				source := inline(commands.Pos(i).Or(state.Place(key)), string(command))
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

// inline gives each line of an argument's text its place: the line of a block that reads the same, or else
// the argument's.
func inline(pos diag.Pos, text string) *diag.Source {
	source := &diag.Source{Text: text, Origins: []diag.Pos{pos}}
	if !pos.Known() || !strings.Contains(text, "\n") {
		return source
	}
	source.Origins = nil
	written := strings.Split(pos.Source.Text, "\n")
	next := min(pos.Line, len(written))
	for line := range strings.Lines(text) {
		// Jinja's own lines may lie between those of the block.
		const reach = 5
		origin := pos
		if skipped := slices.IndexFunc(written[next:min(next+reach, len(written))], func(candidate string) bool {
			return strings.TrimSpace(candidate) == strings.TrimSpace(line)
		}); skipped >= 0 {
			next += skipped + 1
			origin = pos.Source.At(next)
		}
		source.Origins = append(source.Origins, origin)
	}
	return source
}

// lintOwner lets states share a folder, one state set the permissions of another's file, and guards choose
// between two.
func (t *trial) lintOwner(state engine.Decoded, owners map[string]engine.Decoded) {
	owner, ok := state.State.(states.Owner)
	if managed, isManaged := state.State.(*file.Managed); !ok || isManaged && !managed.SetsContent() {
		return
	}
	isFolder := func(state engine.Decoded) bool { return state.Function == "directory" || state.Function == "recurse" }
	for _, thing := range owner.Owns() {
		first, taken := owners[thing.Name]
		switch {
		case state.Module != "file":
		case !taken:
			owners[thing.Name] = state
		case isFolder(first) && isFolder(state), first.Guarded() && state.Guarded():
		default:
			t.warn(SharedPath, state.Chunk, diag.Errorf(state.Pos, "%s is managed by both '%s' and '%s'", thing.Name, first.ID, state.ID).
				Note("the other is at "+first.Pos.String()))
		}
	}
}

// repeat compiles and applies the subject again, on the machine as the first pass left it.
func (t *trial) repeat(ctx context.Context) {
	again := &Run{Subject: t.Subject, Node: t.Node.Again(ctx)}
	defer again.Node.Close()
	if again.Node.LoadPillar(ctx, t.Subject.Pillar) != nil {
		return
	}
	_ = again.Compile(ctx) // the first pass has reported the faults
	shared := func(chunk *low.Chunk) bool {
		return slices.ContainsFunc(t.faults, func(f *fault) bool { return f.code == SharedPath && f.chunk.Name == chunk.Name })
	}
	// What the first pass could not do, the second may well do for the first time.
	undone := map[string]bool{}
	for _, result := range t.Outcome.Results {
		undone[result.Chunk.Tag()] = result.Status != engine.Succeeded
	}
	for _, result := range again.Apply(ctx, nil).Results {
		state := again.Job.Decoded(result.Chunk)
		switch {
		case !result.Changed() || result.Status == engine.Failed || len(result.Triggers) > 0 || shared(result.Chunk):
		case result.Status == engine.Succeeded && !undone[state.Tag()] && !strings.HasSuffix(result.Caveat, "was not run"):
			t.warn(NotIdempotent, result.Chunk, diag.Errorf(state.Pos, "'%s' changes something again on a second run", state.ID).Note(result.Comment))
		case state.Module == "cmd" && result.Status == engine.Pending && runsEachTime(state):
			t.warn(NotIdempotent, result.Chunk, diag.Errorf(state.Pos, "'%s' runs its command on every run", state.ID).
				Note("give it creates, unless, onlyif or onchanges"))
		}
	}
}

func runsEachTime(state engine.Decoded) bool {
	return !state.Guarded() && !value.Truth(state.Arguments.Field("stateful")) &&
		!slices.ContainsFunc(state.Requisites, func(requisite low.Requisite) bool { return requisite.Kind == low.Prereq })
}
