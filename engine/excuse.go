package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
)

// supplier is a state of a simulation with an effect that only a real run can tell.
type supplier struct {
	chunk *low.Chunk
	host.Effect
}

// lastSupplier returns the latest state that could have made a thing, or nil. The zero Thing is any file.
func (r *run) lastSupplier(thing host.Thing) *low.Chunk {
	for _, earlier := range slices.Backward(r.suppliers) {
		if earlier.MaySupply(thing) {
			return earlier.chunk
		}
	}
	return nil
}

func missingThing(err error) host.Thing {
	missing, _ := errors.AsType[host.MissingError](err)
	return missing.Thing
}

// excusable reports whether a simulation's error says nothing about the real run.
func (r *run) excusable(err error) bool {
	return errors.Is(err, host.ErrDeferred) || errors.Is(err, fs.ErrNotExist) && r.lastSupplier(missingThing(err)) != nil
}

// excuse turns what a simulation cannot know into a pending result, and returns any other error.
// effectsBefore counts the host's unforeseen effects before the state ran.
func (r *run) excuse(t *task, err error, effectsBefore int, result *Result) error {
	if errors.Is(err, host.ErrNoText) && r.isInvented(t) {
		err = fmt.Errorf("the simulated node lacks the real text of %s, so %w", t.Name, host.ErrDeferred)
	}
	deferred := errors.Is(err, host.ErrDeferred)
	switch last := r.lastSupplier(host.Thing{}); {
	case err == nil && !result.Changed() && last != nil && result.Caveat == "":
		result.Caveat = "unless " + last.ID + " changes that"
	case r.excusable(err):
		// A preview that reached a command knows that it would run, if not what it would do.
		result.Unknown = !deferred || !r.mode().IsPreview() || result.Status != Pending
		result.Status = Pending
		result.Comment = cmp.Or(result.Comment, err.Error())
		result.Awaited = err
		if !deferred {
			r.noteSupplier(t, missingThing(err), result)
		}
		err = nil
	}
	effects := r.host.Unforeseen()[effectsBefore:]
	if deferred && len(effects) == 0 {
		effects = []host.Effect{{Words: []string{t.Name}}}
	}
	for _, effect := range effects {
		r.suppliers = append(r.suppliers, supplier{t.Chunk, effect})
		t.opaque = true
	}
	return err
}

// isInvented reports whether the file that t edits has its real text from the system, a package or a command.
func (r *run) isInvented(t *task) bool {
	written := slices.ContainsFunc(r.tasks, func(other *task) bool {
		_, writes := other.state.(states.Writer)
		sharer, shares := other.state.(states.Sharer)
		return writes && other.result != nil && other.Name == t.Name && (!shares || sharer.Sharing() == states.Alone)
	})
	return r.mode() == host.Offline && !written && (len(r.suppliers) > 0 || r.host.IsStandIn(host.Path(t.Name)))
}

// noteSupplier says which state is to supply what t lacks. It prefers a requisite to the latest that could.
func (r *run) noteSupplier(t *task, thing host.Thing, result *Result) {
	likely := r.lastSupplier(thing)
	for other := range t.Before(nil) {
		if r.task(other).opaque {
			likely = other
		}
	}
	result.Caveat = "known after " + likely.ID + " has run"
	mentions := func(earlier supplier) bool { return earlier.MaySupply(thing) && resembles(earlier.Words, thing.Name) }
	if meant := r.misspelling(thing); meant != "" {
		result.Unlikely = "did you mean " + meant + "?"
	} else if thing.Name != "" && !slices.ContainsFunc(r.suppliers, mentions) {
		result.Unlikely = "no earlier package or command is named like " + thing.Name
	}
	// What the state missed first, such as its folder, may hide a misspelt owner.
	for _, owner := range r.missingOwners(t) {
		if meant := r.misspelling(owner); meant != "" && result.Unlikely == "" {
			thing = owner
			result.Unlikely = "did you mean " + meant + "?"
		}
	}
	if result.Unlikely != "" {
		result.Lacking = thing
		result.Caveat += ", but " + result.Unlikely
	}
}

func (r *run) missingOwners(t *task) (missing []host.Thing) {
	if t.definition.Subject != host.FileThing {
		return nil
	}
	if name, ok := t.Arguments.Field("user").(value.Str); ok {
		if _, err := r.host.User(string(name)); err != nil {
			missing = append(missing, host.Thing{Kind: host.UserThing, Name: string(name)})
		}
	}
	if name, ok := t.Arguments.Field("group").(value.Str); ok {
		if _, err := r.host.Group(string(name)); err != nil {
			missing = append(missing, host.Thing{Kind: host.GroupThing, Name: string(name)})
		}
	}
	return missing
}

// misspelling returns the account, or the word of an earlier effect, that the name of a missing account is a slip for.
func (r *run) misspelling(thing host.Thing) string {
	const shortest = 3
	name := strings.TrimFunc(thing.Name, func(char rune) bool { return !unicode.IsLetter(char) })
	if thing.IsRecord() || len(name) < shortest {
		return ""
	}
	var known []string
	users, _ := r.host.Users() // without the lists, the effects' words are left
	groups, _ := r.host.Groups()
	for _, user := range users {
		known = append(known, user.Name)
	}
	for _, group := range groups {
		known = append(known, group.Name)
	}
	accounts := len(known)
	for _, earlier := range r.suppliers {
		known = append(known, strings.FieldsFunc(strings.Join(earlier.Words, " "), func(char rune) bool {
			return !unicode.IsLetter(char) && char != '-'
		})...)
	}
	// A package's account is in lower case, and may have an underscore before it.
	if slices.ContainsFunc(known[accounts:], func(word string) bool { return strings.ToLower(word) == name || word == name }) {
		return ""
	}
	for _, word := range known {
		// A daemon's account may differ from its package by a final d, as memcache does.
		if diag.IsSlip(name, word) && strings.TrimSuffix(name, "d") != strings.TrimSuffix(word, "d") {
			return word
		}
	}
	return ""
}

// resembles reports whether a name shares a part with the words of an effect, as postgres does with postgresql-15.
func resembles(words []string, name string) bool {
	const shortest = 3
	parts := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(char rune) bool { return !unicode.IsLetter(char) })
	}
	text := strings.ToLower(strings.Join(words, " "))
	if len(words) == 0 || strings.Contains(text, strings.ToLower(name)) {
		return true
	}
	for _, wanted := range parts(name) {
		for _, part := range parts(text) {
			if min(len(part), len(wanted)) >= shortest && (strings.Contains(part, wanted) || strings.HasPrefix(wanted, part)) {
				return true
			}
		}
	}
	return false
}
