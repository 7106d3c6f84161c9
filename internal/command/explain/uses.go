package explain

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"gosalt/engine/project"
	"gosalt/pillar"

	"gosalt/engine/sim"
	"gosalt/internal/command/diff"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// Uses is what a key reaches.
type Uses struct {
	// Keys are the others whose values are made of it.
	Keys []Use
	// Lines are those of SLS files and templates that read it, or one of Keys, by name.
	Lines []diag.Pos
	// States and Files are those that another value would change.
	States, Files []Use
}

// Use is something that depends on a key.
type Use struct {
	Name string
	Pos  diag.Pos
	// Template is the source of a file.
	Template string
}

// place identifies an entry of the pillar through copies and merges.
type place struct {
	pos diag.Pos
	key string
}

type placeSet map[place]bool

func (s placeSet) has(read expr.Lookup) bool {
	return read.Found.Pos.Known() && s[place{read.Found.Pos, value.Text(read.Found.Key)}]
}

// findUses runs the node as it is, listening to its templates, and again with another value. The first
// finds the conditions that the other value does not turn, and the second the loops and dumps that name no key.
func (a *Answer) findUses(ctx context.Context, project *project.Project, subject *sim.Rendering, entry value.Entry) {
	probe, places := a.findKeys(ctx, project, subject, entry)
	lines := map[diag.Pos]bool{}
	if project.HasFormulas() {
		var probing sync.WaitGroup
		probing.Go(func() { run(ctx, probe, a.SLS) })
		run(expr.WithReader(ctx, func(read expr.Lookup) {
			if places.has(read) {
				read.At.Column = 0
				lines[read.At] = true
			}
		}), subject, a.SLS)
		probing.Wait()
	}
	a.Lines = slices.SortedFunc(maps.Keys(lines), comparePlaces)
	a.addEffects(subject, probe)
}

// findKeys returns the node with another value, before it has run, and the places of the key and of those made of it.
func (a *Answer) findKeys(ctx context.Context, project *project.Project, subject *sim.Rendering, entry value.Entry) (*sim.Rendering, placeSet) {
	places := placeSet{}
	addPlaces(places, entry)
	probe := sim.StartRendering(ctx, withAnother(project, subject.Pillar, a.Key), a.Node, a.OS)
	if probe.Pillar != nil {
		for _, change := range diff.Pillars(subject, probe) {
			if dependant, err := subject.Entry(change.Subject); err == nil && !overlap(change.Subject, a.Key) {
				a.Keys = append(a.Keys, Use{Name: change.Subject, Pos: dependant.Pos})
				addPlaces(places, dependant)
			}
		}
	}
	return probe, places
}

// hasUse is findUses for a caller that needs only one, and stops there.
func (a *Answer) hasUse(ctx context.Context, project *project.Project, subject *sim.Rendering, entry value.Entry) bool {
	probe, places := a.findKeys(ctx, project, subject, entry)
	if len(a.Keys) > 0 {
		return true
	}
	untilRead, stop := context.WithCancel(ctx)
	defer stop()
	untilRead = expr.WithReader(untilRead, func(read expr.Lookup) {
		// What --set gives has no place, and is known by its name and its value.
		isLike := !read.Found.Pos.Known() && read.Found.Key == entry.Key && value.Equal(read.Found.Value, entry.Value)
		if places.has(read) || isLike || read.Function == "pillar.get" && read.Key == value.Str(a.Key) {
			stop()
		}
	})
	run(untilRead, subject, a.SLS)
	if untilRead.Err() != nil {
		return true
	}
	run(ctx, probe, a.SLS)
	a.addEffects(subject, probe)
	return len(a.States)+len(a.Files) > 0
}

func comparePlaces(a, b diag.Pos) int {
	if !a.Known() || !b.Known() {
		return cmp.Compare(a.Line, b.Line)
	}
	return cmp.Or(strings.Compare(a.Source.Name, b.Source.Name), cmp.Compare(a.Line, b.Line))
}

// run goes on past SLS files that do not compile, as a model's applications often name more formulas than are at hand.
func run(ctx context.Context, subject *sim.Rendering, sls []string) {
	subject.Compile(ctx, sls)
	subject.Apply(ctx)
}

func overlap(a, b string) bool {
	return strings.HasPrefix(a+":", b+":") || strings.HasPrefix(b+":", a+":")
}

func addPlaces(places placeSet, entry value.Entry) {
	places[place{entry.Pos, value.Text(entry.Key)}] = true
	mapping, _ := entry.Value.(*value.Dict)
	for _, member := range mapping.Entries() {
		addPlaces(places, member)
	}
}

func (a *Answer) addEffects(subject, probe *sim.Rendering) {
	known := map[string]bool{}
	for _, fault := range diag.Split(subject.Err()) {
		known[fault.Summary()], a.Warnings = true, append(a.Warnings, fault)
	}
	whole := true
	for _, fault := range diag.Split(probe.Err()) {
		if !known[fault.Summary()] {
			whole, a.Warnings = false, append(a.Warnings, diag.Split(diff.Blame("a trial with another value", fault))...)
		}
	}
	if probe.Pillar == nil {
		return
	}
	// The real node is the new side, so that the places are its own.
	for _, change := range diff.Effects(probe, subject) {
		use := Use{Name: change.Subject, Pos: change.Source}
		switch {
		case change.Action != diff.Changed && !whole: // It is missing only for the trial's fault.
		case change.Kind == diff.State && change.Action != diff.Fails:
			a.States = append(a.States, use)
		case change.Kind == diff.File:
			if file := subject.Files[host.Path(change.Subject)]; file != nil {
				use.Template = subject.Secrets.Text(value.Text(file.States[0].Arguments.Field("source")))
			}
			a.Files = append(a.Files, use)
		}
	}
	// What only the trial has is mostly the same state under the other value's name.
	written, labels := map[diag.Pos]bool{}, map[string]bool{}
	for _, state := range subject.States {
		written[state.Pos], labels[subject.Secrets.Label(sim.Label(state))] = true, true
	}
	a.States = slices.DeleteFunc(a.States, func(use Use) bool { return written[use.Pos] && !labels[use.Name] })
}

// withAnother returns the project as if the node's own file gave key a slightly different value.
func withAnother(project *project.Project, data *value.Dict, key string) *project.Project {
	steps, holder := strings.Split(key, ":"), data
	// Only a key of a mapping can be set, so an item of a list changes with all the others.
	for i, step := range steps[:len(steps)-1] {
		inner, ok := holder.Field(step).(*value.Dict)
		if !ok {
			steps = steps[:i+1]
			break
		}
		holder = inner
	}
	last := len(steps) - 1
	other := another(value.DeepCopy(value.OrNone(holder.Field(steps[last]))), true)
	return project.WithPillar(func(sources *pillar.Sources) {
		if len(sources.Models) > 0 {
			steps[last] = sources.Models[len(sources.Models)-1].Replacing(steps[last])
		}
		value.Update(sources.Set, value.Nest(steps, other), false)
	})
}

// another changes v in place, keeping its form: an address stays an address. Inside a container it leaves
// switches alone, as they would turn off all that reads the rest.
func another(v value.Value, alone bool) value.Value {
	switch v := v.(type) {
	case *value.Dict:
		for i, entry := range v.Entries() {
			v.Entries()[i].Value = another(entry.Value, false)
		}
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = another(item, false)
		}
	case value.Bool:
		return value.Bool(bool(v) != alone)
	case value.Int:
		return v ^ 1
	case value.Float:
		return v + 1
	case value.Str:
		if end := len(v) - 1; end >= 0 && '0' <= v[end] && v[end] <= '9' {
			return v[:end] + value.Str(rune(v[end]^1))
		}
		return v + "x"
	case value.NoneType:
		if alone {
			return value.Str("x")
		}
	}
	return v
}
