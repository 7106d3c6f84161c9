package lsp

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/minion/secret"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/pillar"
)

// maxKeys bounds the keys that one variable stands for, as that of a loop does for many.
const maxKeys = 16

// survey is what only running a node's templates can tell. It holds no offsets, so it still serves after an edit.
type survey struct {
	isTaken bool
	// roles has the roots that each role has read from.
	roles    map[string]map[purpose]*fileroots.Roots
	holdings map[variable]holding
	// states are by their IDs and names.
	states map[string][]stateID
	// secretKeys are those that hold a secret, if only by the files that they land in.
	secretKeys map[string]bool
}

// variable is one of a template, in the file that defines it, with the steps to one of its members.
type variable struct{ path, name, steps string }

// holding is a mapping that a template has looked into.
type holding struct {
	// keys say where the pillar has it.
	keys []string
	// defaults are its other entries, masked.
	defaults *value.Dict
}

type stateID struct {
	module, id string
	pos        diag.Pos
}

func (s *survey) hasRead(n *node, purpose purpose, name string) bool {
	roots := s.roles[n.role.name][purpose]
	return roots != nil && roots.WasAsked(name)
}

// takeSurvey runs the nodes, which are of different roles.
func (v view) takeSurvey(ctx context.Context, nodes []*node) (*survey, error) {
	taken := &survey{
		isTaken: true, roles: map[string]map[purpose]*fileroots.Roots{}, holdings: map[variable]holding{},
		states: map[string][]stateID{}, secretKeys: map[string]bool{},
	}
	var mutex sync.Mutex
	err := sim.Each(ctx, nodes, nil, func(ctx context.Context, _ int, n *node) error {
		l := v.listen(ctx, n)
		mutex.Lock()
		defer mutex.Unlock()
		taken.roles[n.role.name] = l.roots
		if l.Pillar != nil {
			taken.addLookups(v.site, l)
			taken.addStates(l)
			taken.addSecrets(l)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// A template that is half-typed has not run.
	for known, held := range v.holdings {
		if _, isNew := taken.holdings[known]; !isNew && v.stillNames(known) {
			taken.holdings[known] = held
		}
	}
	maps.Copy(taken.secretKeys, v.secretKeys)
	return taken, nil
}

func (v view) stillNames(known variable) bool {
	d := v.read(known.path)
	return d != nil && strings.Contains(d.content, known.name)
}

// listener follows one node's templates.
type listener struct {
	*sim.Rendering
	roots map[purpose]*fileroots.Roots
	// parents has the key of the mapping that holds each entry of the pillar, and texts each text by its key.
	parents map[entryPlace]string
	texts   map[string]string
	lookups []expr.Lookup
}

// entryPlace identifies an entry of the pillar through copies and merges.
type entryPlace struct {
	pos diag.Pos
	key string
}

func (s *site) listen(ctx context.Context, n *node) *listener {
	own := s.project.WithPillar(func(sources *pillar.Sources) { sources.Roots = fileroots.New(sources.Roots.All()...) })
	own.Files = fileroots.New(own.Files.All()...)
	l := &listener{
		Rendering: sim.StartRenderingOf(ctx, own, n.Subject), parents: map[entryPlace]string{}, texts: map[string]string{},
		roots: map[purpose]*fileroots.Roots{formulaFile: own.Files, pillarFile: own.Pillar.Roots},
	}
	if l.Pillar == nil {
		return l
	}
	l.index("", l.Pillar)
	heard := map[diag.Pos]int{}
	ctx = expr.WithReader(ctx, func(lookup expr.Lookup) {
		heard[lookup.At]++
		if lookup.Holder != nil && lookup.At.Known() && heard[lookup.At] <= 2*maxKeys {
			l.lookups = append(l.lookups, lookup)
		}
	})
	l.Compile(ctx, n.SLS)
	l.Apply(ctx)
	return l
}

func (l *listener) index(key string, data value.Value) {
	switch data := data.(type) {
	case value.Str:
		l.texts[key] = string(data)
	case *value.List:
		for i, member := range data.Items {
			l.index(joinKey(key, strconv.Itoa(i)), member)
		}
	case *value.Dict:
		for _, entry := range data.Entries() {
			place := entryPlace{entry.Pos, value.Text(entry.Key)}
			// A template rarely reads a mapping as the parameter that it is referred to as.
			if known, isKnown := l.parents[place]; entry.Pos.Known() && (!isKnown || strings.HasPrefix(known, params)) {
				l.parents[place] = key
			}
			l.index(joinKey(key, place.key), entry.Value)
		}
	}
}

func (s *survey) addLookups(site *site, l *listener) {
	for _, lookup := range l.lookups {
		d := site.read(lookup.At.Source.Name)
		if d == nil {
			continue
		}
		member, found := d.memberAt(lookup.At, value.Text(lookup.Key))
		if !found {
			continue
		}
		holder := site.variableOf(d, member.owner)
		holder.steps = parentKey(member.name)
		s.holdings[holder] = s.holdings[holder].with(lookup.Holder, l)
	}
}

// memberAt returns the first member of that name from a place on, in its line.
func (d *document) memberAt(pos diag.Pos, name string) (symbol, bool) {
	within := span{d.column(int(pos.Line), int(pos.Column)), d.line(int(pos.Line) - 1).end}
	for _, candidate := range d.symbols {
		if candidate.kind == memberSymbol && within.holds(candidate.end) && lastStep(candidate.name) == name {
			return candidate, true
		}
	}
	return symbol{}, false
}

func (h holding) with(mapping *value.Dict, l *listener) holding {
	var others []value.Entry
	for _, entry := range mapping.Entries() {
		key, isPillars := l.parents[entryPlace{entry.Pos, value.Text(entry.Key)}]
		if isPillars && len(h.keys) < maxKeys && !slices.Contains(h.keys, key) {
			h.keys = append(h.keys, key)
		} else if !isPillars && entry.Pos.Known() {
			others = append(others, entry)
		}
	}
	if h.defaults == nil {
		h.defaults, _ = l.Secrets.Value(value.DictOf(others)).(*value.Dict)
	}
	return h
}

func (s *survey) addStates(l *listener) {
	for _, chunk := range l.States {
		module, _, _ := strings.Cut(chunk.FullFunction(), ".")
		state := stateID{module, chunk.ID, chunk.IDPos}
		for _, name := range []string{chunk.ID, chunk.Name} {
			isKnown := slices.ContainsFunc(s.states[name], func(other stateID) bool {
				return other.module == module && other.pos.String() == state.pos.String()
			})
			if !isKnown && state.pos.Known() && l.Secrets.Label(name) == name {
				s.states[name] = append(s.states[name], state)
			}
		}
	}
}

func (s *survey) addSecrets(l *listener) {
	for key, text := range l.texts {
		if l.Secrets.Text(text) == secret.Mask {
			s.secretKeys[key] = true
		}
	}
}

func lastStep(key string) string { return key[strings.LastIndex(key, ":")+1:] }

func parentKey(key string) string { return key[:max(strings.LastIndex(key, ":"), 0)] }
