package lsp

import (
	"path"
	"slices"
	"strings"

	"gosalt/engine/high"
	"gosalt/internal/diag"
)

// maxWinners bounds the definitions of a key that each node sets for itself.
const maxWinners = 100

func (r *request) definition() (any, error) {
	named, found := r.document.symbolAt(r.offset)
	if !found {
		return nil, nil
	}
	places := r.definitions(named)
	if len(places) == 0 && r.awaitSurvey() {
		places = r.definitions(named)
	}
	if len(places) == 0 && (named.kind == keySymbol || named.kind == idSymbol) {
		places = r.search(named, func(other symbol) bool { return other.defines })
	}
	return distinct(places), nil
}

func (r *request) definitions(named symbol) (places []location) {
	switch named.kind {
	case idSymbol:
		return r.stateDefinitions(named)
	case variableSymbol, memberSymbol:
		if origin := r.originOf(r.document, named); origin.steps == "" {
			return r.variableDefinitions(origin)
		}
	}
	for _, key := range r.keysOf(r.document, named) {
		places = append(places, r.keyDefinitions(key)...)
	}
	if fallback := r.defaultOf(r.document, named); fallback.Pos.Known() {
		places = append(places, r.locate(fallback.Pos, lastStep(named.name)))
	}
	for _, path := range r.pathsOf(r.document, named) {
		places = append(places, location{URI: r.uri(path)})
	}
	return places
}

func (s *site) locate(pos diag.Pos, word string) location {
	t := newText(pos.Source.Text)
	return location{s.uri(pos.Source.Name), t.rangeOf(t.findInLine(int(pos.Line), word))}
}

// keyDefinitions returns those that win, and then those that they override.
func (r *request) keyDefinitions(key string) (places []location) {
	groups, _ := r.groups(r.ctx, r.document, key)
	var positions []diag.Pos
	for _, g := range groups {
		positions = append(positions, g.places...)
	}
	positions = distinct(positions)
	positions = positions[:min(len(positions), maxWinners)]
	first, _ := onePerRole(r.audience(r.document.file))
	for _, n := range sample(first, fewNodes) {
		for _, definition := range slices.Backward(r.history(n, key).Definitions) {
			positions = append(positions, definition.Pos)
		}
	}
	for _, pos := range distinct(positions) {
		if pos.Known() {
			places = append(places, r.locate(pos, lastStep(key)))
		}
	}
	return places
}

// variableDefinitions puts the nearest one before the cursor first.
func (r *request) variableDefinitions(origin variable) (places []location) {
	d := r.read(origin.path)
	if origin.name == "" {
		return []location{{URI: r.uri(d.path)}}
	}
	for _, candidate := range d.symbols {
		if candidate.kind != variableSymbol || !candidate.defines || candidate.name != origin.name {
			continue
		}
		at := len(places)
		if d == r.document && candidate.start <= r.offset {
			at = 0
		}
		places = slices.Insert(places, at, location{r.uri(d.path), d.rangeOf(candidate.span)})
	}
	return places
}

func (r *request) stateDefinitions(named symbol) (places []location) {
	for _, candidate := range r.document.symbols {
		if candidate.kind == idSymbol && candidate.defines && candidate.name == named.name && fitsModule(named.owner, candidate.owner) {
			places = append(places, location{r.uri(r.document.path), r.document.rangeOf(candidate.span)})
		}
	}
	for _, state := range r.states[named.name] {
		if fitsModule(named.owner, state.module) && (len(places) == 0 || r.real(state.pos.Source.Name) != r.document.path) {
			places = append(places, r.locate(state.pos, state.id))
		}
	}
	return places
}

func fitsModule(wanted, module string) bool {
	return wanted == "" || wanted == high.AnyModule || module == "" || wanted == module
}

// references takes a place without a name for the file itself.
func (r *request) references() (any, error) {
	r.awaitAnySurvey()
	named, found := r.document.symbolAt(r.offset)
	if !found {
		named = symbol{kind: fileSymbol}
	}
	return distinct(r.search(named, func(other symbol) bool { return r.Context.IncludeDeclaration || !other.defines })), nil
}

// meaning is what symbols that name the same thing share. Its word stands in each file that has one.
type meaning struct {
	kind       kind
	name, word string
}

func (v view) meanings(d *document, named symbol) (meanings []meaning) {
	if named.kind == variableSymbol || named.kind == memberSymbol {
		if origin := v.originOf(d, named); origin.steps == "" {
			return []meaning{{variableSymbol, origin.path + ":" + origin.name, origin.name}}
		}
	}
	for _, key := range v.keysOf(d, named) {
		meanings = append(meanings, meaning{keySymbol, key, lastStep(key)})
		// The span of a reference holds the steps above its last too.
		for above := parentKey(key); named.kind == keySymbol && strings.Count(above, ":") >= max(named.firstStep, 1); above = parentKey(above) {
			meanings = append(meanings, meaning{keySymbol, above, lastStep(above)})
		}
	}
	if fallback := v.defaultOf(d, named); fallback.Pos.Known() {
		meanings = append(meanings, meaning{memberSymbol, fallback.Pos.String(), lastStep(named.name)})
	}
	for _, found := range v.pathsOf(d, named) {
		meanings = append(meanings, fileMeaning(found))
	}
	if named.kind >= stateSymbol {
		meanings = append(meanings, meaning{named.kind, named.name, named.name})
	}
	if named.kind == idSymbol {
		for _, state := range v.states[named.name] {
			if fitsModule(named.owner, state.module) {
				meanings = append(meanings, meaning{idSymbol, state.id, ""})
			}
		}
		meanings[0].word = ""
	}
	return meanings
}

func fileMeaning(name string) meaning {
	stem := strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "/init")
	return meaning{fileSymbol, name, path.Base(stem)}
}

// search returns the symbols of all files that mean what named does.
func (r *request) search(named symbol, wanted func(symbol) bool) (places []location) {
	sought := r.meanings(r.document, named)
	switch {
	case named.kind == fileSymbol && named.name == "":
		sought = []meaning{fileMeaning(r.document.path)}
	case named.kind == keySymbol:
		sought = sought[:1]
	}
	var words []string
	for _, m := range sought {
		words = append(words, m.word)
	}
	isSought := func(m meaning) bool { return slices.Contains(sought, m) }
	for _, d := range r.mentioning(r.ctx, words...) {
		for _, candidate := range d.symbols {
			if wanted(candidate) && slices.ContainsFunc(r.meanings(d, candidate), isSought) {
				places = append(places, location{r.uri(d.path), d.rangeOf(candidate.span)})
			}
		}
	}
	return places
}
