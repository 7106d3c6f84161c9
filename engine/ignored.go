package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/host"
	"gosalt/internal/minion/render"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
	"gosalt/states"
)

// ErrHarmful marks an ignored argument that was meant to keep a state from doing something. It refuses the run.
var ErrHarmful = errors.New("an ignored argument could do damage")

// protections are the arguments without which a state does more than its author meant, or does it more openly.
func protections() []string {
	return strings.Fields(`replace create if_missing exclude exclude_pat include_pat maxdepth max_depth matches match count age size
		age_size_operator age_size_only before after backup backupname merge_if_exists template check_cmd follow_symlinks
		mode file_mode dir_mode umask runas user group cwd show_changes hide_output no_log hash_password options opts
		source_hash source_hash_name source_hash_sig signature failhard remove_groups version fromrepo hold rev
		identifier minute hour daymonth month dayweek special commented`)
}

func orderings() []string {
	return strings.Fields(`require require_in require_any watch watch_in watch_any onchanges onchanges_in onchanges_any
		onfail onfail_in onfail_any onfail_all prereq prereq_in listen listen_in`)
}

// judgeUnknown keeps those of t's unknown arguments that nothing reads, and finds the harmful ones among them.
func (d *decoder) judgeUnknown(ctx context.Context, t *task, state states.State, unknown []*diag.Error) {
	for _, fault := range unknown {
		if t.Guarded() && args.Declares(&cmd.Shell{}, fault.Subject) || d.templateMayRead(ctx, t, state, fault.Subject) {
			continue
		}
		fault.Pos = fault.Pos.Or(t.Pos)
		fault.Cause = fmt.Errorf("%s ignores the %w", t.FullFunction(), fault.Cause)
		t.unknown = append(t.unknown, d.weigh(t, state, fault))
	}
	if !args.TakesAny(state) {
		return
	}
	// Such a function swallows a misspelt guard or requisite as one of its own keywords.
	for _, entry := range t.arguments.Entries() {
		name := value.Text(entry.Key)
		fault := diag.Errorf(entry.Pos.Or(t.Pos), "%s takes %s for an argument of its own", t.FullFunction(), name).About(name)
		fault = d.weigh(t, nil, fault)
		if errors.Is(fault, ErrHarmful) && !args.Declares(state, name) {
			t.unknown = append(t.unknown, fault)
		}
	}
}

// weigh marks the fault of an ignored argument as ErrHarmful, if it is. state is nil where its own arguments do not count.
func (d *decoder) weigh(t *task, state states.State, fault *diag.Error) *diag.Error {
	meant := d.protectionMeant(t, state, fault.Subject)
	if meant == "" || finding.Silenced(finding.UnknownArgument, fault.Pos, t.Pos, t.IDPos) {
		return fault
	}
	fault.Nearest = meant
	fault.Notes = []string{
		"did you mean " + meant + "?",
		"without that the state could do damage, so nothing runs; if you did not, add the comment # gosalt:ignore unknown-argument",
	}
	return fault.OfKind(ErrHarmful)
}

// protectionMeant returns the protecting argument that an ignored one is a slip for, going by its name and its value.
func (d *decoder) protectionMeant(t *task, state states.State, word string) string {
	given := t.Arguments.Field(word)
	nearest := func(names ...string) string {
		for _, name := range names {
			if resemblesName(word, name) {
				return name
			}
		}
		return ""
	}
	if low.IsLoose(word) || value.IsNone(given) {
		return ""
	}
	if meant := nearest("onlyif", "unless"); meant != "" {
		return meant
	}
	if meant := nearest("creates"); meant != "" && strings.ContainsAny(value.Text(given), "/.") {
		return meant
	}
	if meant := nearest(orderings()...); meant != "" && (len(d.program.Named(t.Chunk, word)) > 0 || listsMappings(given)) {
		return meant
	}
	if state == nil {
		return ""
	}
	if given == value.Bool(true) && (word == "test" || diag.IsSlip(word, "test")) {
		return "test=True, on the command line"
	}
	if meant := nearest("name", "names"); meant != "" && t.Name == t.ID && value.Text(given) != t.ID {
		return meant // the state would act on its ID
	}
	for _, name := range slices.Concat(protections(), switchedOn(state, word)) {
		takes := func() bool { return args.Accepts(state, name, given) || args.Accepts(&Globals{}, name, given) }
		if resemblesName(word, name) && t.Arguments.Field(name) == nil && takes() && t.protects(state, name, given) {
			return name
		}
	}
	return ""
}

// switchedOn returns those of a state's switches that are on by default, and that word is a slip for.
// Whoever turns one off wants the state to do less.
func switchedOn(state states.State, word string) (names []string) {
	for _, parameter := range args.Parameters(state) {
		if name := parameter.Names[0]; parameter.Default == "true" && diag.IsSlip(word, name) {
			names = append(names, name)
		}
	}
	return names
}

// protects is false for a value without which the state does no more.
func (t *task) protects(state states.State, name string, given value.Value) bool {
	switch name {
	case "user", "group":
		// A file that stays root's own is a failure at worst. A command that runs as root is not.
		return t.definition.Subject != host.FileThing
	case "dir_mode", "file_mode":
		// These fall back on a mode that all can read.
		return !strings.ContainsAny(value.Text(given)[max(len(value.Text(given))-1, 0):], "4567")
	}
	return given != args.DefaultOf(state, name)
}

// resemblesName allows a name the prefix max_, and a long one more than one slip, an ending as in
// exclude_patterns, or only its first part, as in excludes.
func resemblesName(word, name string) bool {
	const long, longestEnding = 7, 5
	if diag.IsSlip(word, name) || word == "max_"+name || word == "options" && name == "opts" {
		return true
	}
	if len(name) < long {
		return false
	}
	ending, extends := strings.CutPrefix(word, name)
	first, _, hasParts := strings.Cut(name, "_")
	return extends && ending != "" && len(ending) <= longestEnding ||
		hasParts && len(first) >= long && strings.TrimSuffix(word, "s") == first ||
		diag.Nearest(word, slices.Values([]string{name})) != ""
}

func listsMappings(given value.Value) bool {
	list, ok := given.(*value.List)
	return ok && list.Len() > 0 && !slices.ContainsFunc(list.Items, func(item value.Value) bool {
		pair, isMapping := item.(*value.Dict)
		return !isMapping || pair.Len() != 1
	})
}

// templateMayRead reports whether an argument is a variable of the state's template, as Salt allows.
func (d *decoder) templateMayRead(ctx context.Context, t *task, state states.State, name string) bool {
	writer, ok := state.(states.Writer)
	if sharer, shares := state.(states.Sharer); !ok || shares && sharer.Sharing() == states.AsFolder {
		return false
	}
	env := &states.Env{Env: d.env.In(t.Env).In(t.Saltenv), Declaration: t.Declaration}
	return slices.ContainsFunc(writer.Writes(ctx, env), func(content states.Content) bool {
		if !content.Templated {
			return false
		}
		// A template that is not at hand may read anything, but a near miss is more likely.
		if content.Text == nil {
			return d.protectionMeant(t, state, name) == ""
		}
		reads, sure := render.Reads(env.Env, content.Text(), name)
		return reads || !sure && d.protectionMeant(t, state, name) == ""
	})
}
