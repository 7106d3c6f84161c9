package explain

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"gosalt/engine/project"

	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// Unused is a definition of a _param that no node which takes its value from there reads.
type Unused struct {
	Name  string
	Pos   diag.Pos
	Nodes []string
	// Meant is a similar name that is read, if the name itself is read nowhere.
	Meant string
}

// usage is the parameters of one node.
type usage struct {
	params []value.Entry
	read   map[string]bool
	// err leaves the node out, and doubts only weaken what it tells.
	err, doubts error
}

// FindUnused returns the unused parameters of the nodes, likely slips first. The warnings say why one of
// them may be read after all. With an error, the list is that of the nodes which resolve.
func FindUnused(ctx context.Context, project *project.Project, nodes []string, os string) (unused []*Unused, warnings []*diag.Error, err error) {
	var mutex sync.Mutex
	tally := tally{byPlace: map[place]*Unused{}, used: map[place]bool{}, read: map[string]bool{}}
	errs, doubts := make([]error, len(nodes)), make([]error, len(nodes))
	err = sim.Each(ctx, nodes, nil, func(ctx context.Context, i int, name string) error {
		found := usageOf(ctx, project, name, os)
		errs[i], doubts[i] = found.err, found.doubts
		mutex.Lock()
		defer mutex.Unlock()
		if found.err == nil {
			tally.add(name, found)
		}
		return nil
	})
	var faults, caveats reclass.FaultSet
	for i, name := range nodes {
		faults.Add(name, errs[i])
		caveats.Add(name, doubts[i])
	}
	if err == nil {
		err = faults.Err()
	}
	return tally.unused(), diag.Split(caveats.Err()), err
}

func usageOf(ctx context.Context, project *project.Project, name, os string) usage {
	subject := sim.StartRendering(ctx, project, name, os)
	if subject.Pillar == nil {
		return usage{err: subject.Err()}
	}
	params, _ := subject.Pillar.Field("_param").(*value.Dict)
	found := usage{params: params.Entries(), read: map[string]bool{}}
	trace, err := sim.Trace(project, name)
	var references []reclass.Reference
	if trace != nil {
		references, err = trace.References()
	}
	found.err = subject.Secrets.Error(err)
	for _, reference := range references {
		if reference.Key == "_param" {
			for name := range params.Names() {
				found.read[name] = true
			}
		} else if rest, ok := strings.CutPrefix(reference.Key, "_param:"); ok {
			name, _, _ := strings.Cut(rest, ":")
			found.read[name] = true
		}
	}
	if project.HasFormulas() && params != nil {
		watched := &watchedParams{params: params, read: found.read}
		// Only the templates get the watched pillar, since the search for secrets reads all of it.
		subject.Env.Pillar = subject.Pillar.Copy().With("_param", value.NewLazyDict(watched))
		run(ctx, subject, nil)
		var doubts diag.List
		doubts.Add(subject.Err())
		if watched.whole {
			doubts.Addf(diag.Pos{}, "a template takes _param as a whole, and what it reads from then on is not seen")
		}
		found.doubts = doubts.Err()
	}
	return found
}

// watchedParams hands out parameters as templates ask for them.
type watchedParams struct {
	params *value.Dict
	read   map[string]bool
	whole  bool
}

func (w *watchedParams) Fill(key string) []value.Entry {
	if entry := w.params.Entry(value.Str(key)); entry.Key != nil {
		w.read[key] = true
		return []value.Entry{entry}
	}
	return nil
}

func (w *watchedParams) FillAll() []value.Entry {
	rest := w.params.Entries()
	w.params, w.whole = nil, true
	return rest
}

type tally struct {
	byPlace map[place]*Unused
	used    map[place]bool
	read    map[string]bool
}

func (t tally) add(name string, found usage) {
	for _, entry := range found.params {
		at := place{entry.Pos, value.Text(entry.Key)}
		switch {
		case found.read[at.key]:
			t.used[at], t.read[at.key] = true, true
		case t.byPlace[at] == nil:
			t.byPlace[at] = &Unused{Name: at.key, Pos: at.pos, Nodes: []string{name}}
		default:
			t.byPlace[at].Nodes = append(t.byPlace[at].Nodes, name)
		}
	}
}

func (t tally) unused() []*Unused {
	var slips, others []*Unused
	read, meant := slices.Sorted(maps.Keys(t.read)), map[string]string{}
	for at, unused := range t.byPlace {
		if t.used[at] {
			continue
		}
		if _, known := meant[at.key]; !known && !t.read[at.key] {
			meant[at.key] = diag.Nearest(at.key, slices.Values(read))
		}
		slices.Sort(unused.Nodes)
		unused.Meant = meant[at.key]
		if unused.Meant != "" {
			slips = append(slips, unused)
		} else {
			others = append(others, unused)
		}
	}
	for _, list := range [][]*Unused{slips, others} {
		slices.SortFunc(list, func(a, b *Unused) int {
			if a.Pos == b.Pos {
				return strings.Compare(a.Name, b.Name)
			}
			return comparePlaces(a.Pos, b.Pos)
		})
	}
	return append(slips, others...)
}
