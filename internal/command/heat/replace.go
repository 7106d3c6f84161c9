package heat

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/value"
)

// site is a str_replace in a template, over all the times that it is evaluated.
type site struct {
	// keys are those that it is given, found those that its text has, and later those that a str_replace around it has.
	keys         map[string]diag.Pos
	found, later map[string]bool
	// unknowable says that a part of its text was opaque.
	unknowable bool
	live       bool
	owners     []*resource
}

type siteKey struct {
	pos diag.Pos
	// script is nil unless the text is that of a file.
	script *diag.Source
}

func (e *evaluator) replace(name string, call value.Entry) (value.Value, error) {
	args, _ := call.Value.(*value.Dict)
	if args.Field("template") == nil || args.Field("params") == nil {
		return nil, errors.New("takes {template: text, params: mapping}")
	}
	given := e.apart(args.Field("params"))
	params, isMapping := given.value.(*value.Dict)
	e.laterKeys = append(e.laterKeys, params)
	template := e.eval(args.Field("template"))
	e.laterKeys = e.laterKeys[:len(e.laterKeys)-1]
	if isOpaque(given.value) {
		return derived(name, e.use(given)), nil
	}
	if !isMapping || !isText(template) {
		return nil, errors.New("takes {template: text, params: mapping}")
	}
	if !e.search(call.Pos, template, 1+params.Len()) {
		return failed(), nil
	}
	text, found, err := replaceKeys(template, params, e.scope.template.version)
	if err != nil {
		return nil, err
	}
	e.noteSite(call.Pos, template, params, found)
	for _, entry := range params.Entries() {
		key := value.Text(entry.Key)
		_, isNumber := value.AsFloat(entry.Value)
		switch {
		case name == "str_replace_vstrict" && !isNumber && !value.Truth(entry.Value):
			return nil, fmt.Errorf("has an empty value for %s", key)
		case found[key] || isOpaque(template):
			from, written := e.scope.origins[entryKey{entry.Pos, entry.Key}]
			if !written {
				from = given.from
			}
			e.from = append(e.from, &step{pos: entry.Pos.Or(call.Pos), what: "replaces", name: key, from: from})
		case name != "str_replace":
			return nil, fmt.Errorf("does not find %s in its template", key)
		}
	}
	return text, nil
}

// replaceKeys replaces the longest key first, and never searches what it has put in. It also returns the
// keys that it found.
func replaceKeys(template value.Value, params *value.Dict, version string) (value.Value, map[string]bool, error) {
	entries := slices.SortedFunc(slices.Values(params.Entries()), func(a, b value.Entry) int {
		first, second := value.Text(a.Key), value.Text(b.Key)
		return cmp.Or(utf8.RuneCountInString(second)-utf8.RuneCountInString(first), strings.Compare(first, second))
	})
	r := replacer{found: map[string]bool{}, ingredients: []value.Value{template}}
	for _, entry := range entries {
		if !isText(entry.Key) || entry.Key == value.Str("") {
			return nil, nil, errors.New("takes only texts as keys")
		}
		text, err := inserted(entry.Value, version)
		if err != nil {
			return nil, nil, err
		}
		r.replacements = append(r.replacements, replacement{value.Text(entry.Key), text, entry.Value})
	}
	for i, piece := range pieces(template) {
		if i%2 == 0 {
			r.write(piece, r.replacements)
		} else {
			r.text.WriteString(piece)
		}
	}
	if r.work > maxText || r.text.Len() > maxText {
		return nil, nil, errLongText{}
	}
	return madeOf(r.text.String(), r.ingredients...), r.found, nil
}

type replacement struct {
	key, text string
	value     value.Value
}

type replacer struct {
	replacements []replacement
	text         strings.Builder
	found        map[string]bool
	ingredients  []value.Value
	// work counts searches, which many keys between many placeholders multiply.
	work int
}

func (r *replacer) write(text string, replacements []replacement) {
	for ; len(replacements) > 0 && text != ""; replacements = replacements[1:] {
		for next := replacements[0]; ; {
			r.work++
			if r.work > maxText || r.text.Len() > maxText {
				return
			}
			before, after, found := strings.Cut(text, next.key)
			if !found {
				break
			}
			if !r.found[next.key] {
				r.found[next.key], r.ingredients = true, append(r.ingredients, next.value)
			}
			r.write(before, replacements[1:])
			r.text.WriteString(next.text)
			text = after
		}
	}
	r.text.WriteString(text)
}

func (e *evaluator) noteSite(pos diag.Pos, template value.Value, params *value.Dict, found map[string]bool) {
	key := siteKey{pos: pos}
	if text, ok := template.(value.Str); ok {
		key.script = e.byText[string(text)]
	}
	s := e.sites[key]
	if s == nil {
		s = &site{keys: map[string]diag.Pos{}, found: map[string]bool{}, later: map[string]bool{}}
		e.sites[key] = s
	}
	s.unknowable, s.live = s.unknowable || isOpaque(template), s.live || !e.dormant
	if e.owner != nil && !e.dormant {
		s.owners = append(s.owners, e.owner)
	}
	maps.Copy(s.found, found)
	for _, entry := range params.Entries() {
		s.keys[value.Text(entry.Key)] = entry.Pos.Or(pos)
	}
	for _, later := range e.laterKeys {
		for name := range later.Names() {
			s.later[name] = true
		}
	}
}

// checkPlaceholders compares each str_replace with its text, and with the others of the same script.
func (r reporter) checkPlaceholders() {
	filled := map[*diag.Source]map[string]diag.Pos{}
	for key, s := range r.sites {
		if filled[key.script] == nil {
			filled[key.script] = map[string]diag.Pos{}
		}
		for name := range s.found {
			if first, known := filled[key.script][name]; key.script != nil && (!known || s.keys[name].String() < first.String()) {
				filled[key.script][name] = s.keys[name]
			}
		}
	}
	for key, s := range r.sites {
		text := "the template"
		if key.script != nil {
			text = key.script.Name
		}
		for name, pos := range s.keys {
			if !s.found[name] && !s.unknowable {
				r.reportSite(s, unusedKey, diag.Errorf(pos, "%s has no %s to replace", text, name))
			}
		}
		for name, elsewhere := range filled[key.script] {
			if _, given := s.keys[name]; !given && !s.later[name] && !r.exhausted {
				before, _, _ := strings.Cut(key.script.Text, name)
				r.reportSite(s, unfilledPlaceholder, diag.Errorf(key.pos, "this str_replace leaves %s in %s", name, text).
					Note("it stands at "+key.script.At(1+strings.Count(before, "\n")).String()).Note("it is filled at "+elsewhere.String()))
			}
		}
	}
}

func (r reporter) reportSite(s *site, code finding.Code, found *diag.Error) {
	r.dormant = !s.live
	r.report(code, found)
	if known := r.faults[faultKey{code, found.Pos, found.Cause.Error()}]; known != nil {
		known.owners = s.owners
	}
}
