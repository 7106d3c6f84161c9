package check

import (
	"cmp"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// lookups is what the templates of one trial have asked of mappings.
type lookups struct {
	trial *trial
	// asked has, for each mapping, where each key was first asked for.
	asked map[*value.Dict]map[string]diag.Pos
	// found holds the entries that were there.
	found map[entryPlace]bool
	// sources are the templates that have asked.
	sources map[*diag.Source]bool
}

// entryPlace identifies an entry through copies and merges.
type entryPlace struct {
	pos diag.Pos
	key string
}

func placeOf(entry value.Entry) entryPlace { return entryPlace{entry.Pos, value.Text(entry.Key)} }

func newLookups(t *trial) *lookups {
	return &lookups{trial: t, asked: map[*value.Dict]map[string]diag.Pos{}, found: map[entryPlace]bool{}, sources: map[*diag.Source]bool{}}
}

// hear is an expr.Reader.
func (l *lookups) hear(lookup expr.Lookup) {
	if lookup.Function == "grains.filter_by" {
		l.lintTable(lookup)
	}
	key, isText := lookup.Key.(value.Str)
	if !isText {
		return
	}
	l.sources[lookup.At.Source] = true
	if lookup.Holder == nil {
		l.hearCall(lookup, string(key))
		return
	}
	l.note(lookup.At, lookup.Holder, string(key), lookup.Found)
	if lookup.Found.Key == nil && strings.ContainsAny(string(key), ":.") {
		l.lintPathAsKey(lookup, string(key))
	}
}

func (l *lookups) note(at diag.Pos, holder *value.Dict, key string, found value.Entry) {
	if found.Key != nil {
		l.found[entryPlace{found.Pos, key}] = true
	}
	if holder.IsLazy() {
		return
	}
	keys := l.asked[holder]
	if keys == nil {
		keys = map[string]diag.Pos{}
		l.asked[holder] = keys
	}
	keys[key] = keys[key].Or(at)
}

func (l *lookups) hearCall(lookup expr.Lookup, path string) {
	// While the pillar loads there is no node yet. Another delimiter is the fourth argument or later.
	if l.trial.Node == nil || lookup.Args.Keywords.Field("delimiter") != nil || len(lookup.Args.Positional) > 3 {
		return
	}
	env := l.trial.Env
	switch lookup.Function {
	case "pillar.get", "pillar.fetch", "pillar.item":
		l.follow(lookup.At, env.Pillar, path)
		l.lintDots(lookup, env.Pillar, path)
	case "config.get":
		l.follow(lookup.At, env.Pillar, path)
	case "grains.get":
		l.lintDots(lookup, env.Grains, path)
	case expr.Loop:
		l.lintLoop(lookup.At, path)
	}
}

// follow notes each step of a path such as a:b:c.
func (l *lookups) follow(at diag.Pos, holder *value.Dict, path string) {
	for step := range strings.SplitSeq(path, ":") {
		if holder == nil {
			return
		}
		found := holder.Entry(value.Str(step))
		l.note(at, holder, step, found)
		holder, _ = found.Value.(*value.Dict)
	}
}

// lintDots warns of a path that leads nowhere, but into a mapping if its first dot were a colon.
func (l *lookups) lintDots(lookup expr.Lookup, data *value.Dict, path string) {
	before, _, hasDot := strings.Cut(path, ".")
	if !hasDot || value.Lookup(data, path, ":") != nil {
		return
	}
	meant := strings.ReplaceAll(path, ".", ":")
	_, leadsOn := value.Lookup(data, before, ":").(*value.Dict)
	// A name with dots, such as a host's, may stand beside its own first part.
	dotted := strings.Count(path, ":") > 0 || hasKeyStarting(data, before+".")
	if value.Lookup(data, meant, ":") != nil || leadsOn && !dotted {
		l.warn(WrongPath, diag.Errorf(lookup.At, "%s finds nothing at %s, as only colons separate the keys of a path", lookup.Function, path).
			Note("did you mean "+meant+"?"))
	}
}

func hasKeyStarting(data *value.Dict, prefix string) bool {
	return !data.IsLazy() && slices.ContainsFunc(data.Entries(), func(entry value.Entry) bool {
		return strings.HasPrefix(value.Text(entry.Key), prefix)
	})
}

// lintPathAsKey warns of pillar.get('a:b'), which is the method of a mapping and not Salt's function.
func (l *lookups) lintPathAsKey(lookup expr.Lookup, key string) {
	first, _, hasColon := strings.Cut(key, ":")
	_, leadsOn := lookup.Holder.Field(first).(*value.Dict)
	if hasColon && leadsOn || value.Lookup(lookup.Holder, strings.ReplaceAll(key, ".", ":"), ":") != nil {
		l.warn(WrongPath, diag.Errorf(lookup.At, "the mapping has no key %s, as its get and its brackets follow no path", key).
			Note("use salt['pillar.get'], salt['grains.get'] or the filter traverse, with colons"))
	}
}

// lintLoop warns of a loop over a text of the pillar, where a list of one was meant.
func (l *lookups) lintLoop(at diag.Pos, text string) {
	if len(text) < 2 {
		return
	}
	l.trial.Subject.Watch.Touch() // any text of the pillar may be the one
	for _, key := range l.trial.pillarKeys {
		if key.value == value.Str(text) && key.pos.Known() {
			l.warn(LoopOverText, key.warning("the pillar key %s is a text, but a template loops over it").
				Note("make it a list; "+at.String()+" now takes each character for an item"))
			return
		}
	}
}

// lintTable warns of a key of filter_by's table that differs from the grain only in its capitals.
func (l *lookups) lintTable(lookup expr.Lookup) {
	table, _ := lookup.Key.(*value.Dict)
	if l.trial.Node == nil || table.IsLazy() {
		return
	}
	grain := cmp.Or[value.Value](lookup.Args.Keywords.Field("grain"), value.Str("os_family"))
	if len(lookup.Args.Positional) > 1 {
		grain = lookup.Args.Positional[1]
	}
	own, isText := value.Lookup(l.trial.Env.Grains, value.Text(grain), ":").(value.Str)
	if !isText || table.Get(own) != nil {
		return
	}
	for _, entry := range table.Entries() {
		if written := value.Text(entry.Key); strings.EqualFold(written, string(own)) {
			l.warn(NeverTrue, diag.Errorf(entry.Pos.Or(lookup.At), "the grain %s is never %s", value.Text(grain), written).
				Note("did you mean "+string(own)+"?"))
		}
	}
}

func (l *lookups) warn(code Code, warning *diag.Error) {
	known := func(f *fault) bool { return f.code == code && f.Summary() == warning.Summary() }
	if !slices.ContainsFunc(l.trial.mistakes, known) {
		l.trial.mistakes = append(l.trial.mistakes, &fault{Error: warning, code: code, severity: Warning})
	}
}
