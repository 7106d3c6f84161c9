package gpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/gpg"
	"gosalt/states"
)

// errand is what gpg.present has to do for one key.
type errand struct {
	*Present
	ring gpg.Ring
	id   gpg.ID
	// old is nil for a key that is missing.
	old *gpg.Key
	// fetches says that the key is to be imported: from offer or, if that is nil, from the keyserver.
	fetches bool
	offer   *gpg.Offer
}

func (e *errand) plan(ctx context.Context, env *states.Env, preview *account) (err error) {
	if e.old, err = e.ring.Find(ctx, env.Env, e.id); err != nil {
		return err
	}
	isUsable := e.old != nil && !e.old.IsExpired()
	e.fetches = !isUsable || e.SubkeyAge > 0 && e.old.LatelyExpired(e.SubkeyAge) != nil
	switch {
	case e.fetches && e.Text != "":
		e.offer, err = e.fromText(ctx, env)
	case e.fetches && e.SkipServer:
		e.offer, err = e.fromSources(ctx, env)
	}
	if err != nil {
		return err
	}
	if isUsable && e.offer != nil {
		e.fetches = newSubkeys(*e.old, e.offer.Keys[0]).Len() > 0
	}
	e.foretell(preview, isUsable)
	return nil
}

func (e *errand) foretell(preview *account, isUsable bool) {
	switch {
	case !e.fetches:
		preview.say("GPG Public Key %s already in keychain", e.id)
	case isUsable:
		preview.say("Would have looked for new subkeys of %s, because some have expired", e.id)
		preview.note(e.id, "refresh", value.Bool(true))
	default:
		e.noteAdded(preview, "Would have added")
	}
	known := e.old
	if known == nil && e.offer != nil {
		known = &e.offer.Keys[0] // another keyring of the home may have it
	}
	if e.Trust != "" && !cmp.Or(known, new(gpg.Key)).HasTrust(e.Trust) {
		preview.say("Would have set trust level for %s to %s", e.id, e.Trust)
		preview.note(e.id, "trust", value.Str(e.Trust))
	}
}

func (e *errand) noteAdded(to *account, verb string) {
	to.note(e.id, "added", value.Bool(true))
	if e.old == nil {
		to.say("%s %s to GPG keychain", verb, e.id)
		return
	}
	to.say("%s %s to GPG keychain again, because the existing one was expired", verb, e.id)
	to.note(e.id, "refresh", value.Bool(true))
}

func (e *errand) run(ctx context.Context, env *states.Env, h host.Host, done *account) error {
	key := e.old
	if e.fetches {
		var err error
		if key, err = e.fetch(ctx, env, h); err != nil {
			return err
		}
		e.noteFetched(done, *key)
	}
	if key.IsExpired() {
		return fmt.Errorf("the key %s is expired", e.id)
	}
	if e.Trust == "" || key.HasTrust(e.Trust) {
		return nil
	}
	if err := e.ring.SetTrust(ctx, h, *key, e.Trust); err != nil {
		return err
	}
	done.say("Set trust level for %s to %s", e.id, e.Trust)
	done.note(e.id, "trust", value.Str(e.Trust))
	return nil
}

func (e *errand) noteFetched(done *account, key gpg.Key) {
	switch {
	case e.old == nil || e.old.IsExpired() && !key.IsExpired():
		e.noteAdded(done, "Added")
	case newSubkeys(*e.old, key).Len() > 0:
		done.say("Updated the subkeys of %s", e.id)
		done.note(e.id, "refresh", value.Bool(true))
		done.note(e.id, "subkeys", newSubkeys(*e.old, key))
	default:
		done.say("Found nothing new for %s", e.id)
	}
}

// newSubkeys lists those that a later form of a key has added or extended.
func newSubkeys(old, later gpg.Key) *value.Dict {
	var added, extended []string
	for _, id := range slices.Sorted(maps.Keys(later.Subkeys)) {
		had, isOld := old.Subkeys[id]
		if !isOld {
			added = append(added, id)
		} else if had.IsExpired() && !later.Subkeys[id].IsExpired() {
			extended = append(extended, id)
		}
	}
	found := value.NewDict()
	if added != nil {
		found.With("added", value.Strings(added))
	}
	if extended != nil {
		found.With("extended", value.Strings(extended))
	}
	return found
}

// fetch returns the key as the keyring has it afterwards.
func (e *errand) fetch(ctx context.Context, env *states.Env, h host.Host) (*gpg.Key, error) {
	offer := e.offer
	if offer == nil {
		imported, err := e.ring.Receive(ctx, env.Env, h, e.Server, e.id)
		if err == nil && imported == nil && h.RunMode().IsReal() {
			err = fmt.Errorf("the keyserver sent no usable key %s, perhaps one without a user ID", e.id)
		}
		isStale := len(imported) > 0 && imported[0].Reason == 0
		if (err != nil || isStale) && len(e.Sources) > 0 {
			var lacking error
			offer, lacking = e.fromSources(ctx, env)
			err = failedBoth(err, lacking)
		}
		if err != nil {
			return nil, err
		}
	}
	if offer != nil {
		if _, err := e.ring.Import(ctx, h, *offer); err != nil {
			return nil, err
		}
	}
	key, err := e.ring.Find(ctx, env.On(h), e.id)
	if err == nil && key == nil {
		err = fmt.Errorf("gpg did not put the key %s into the keyring", e.id)
	}
	return key, err
}

// failedBoth returns nil unless the keyserver and the sources have both failed.
func failedBoth(server, sources error) error {
	if server == nil || sources == nil {
		return nil
	}
	return errors.Join(server, sources)
}

// fromText returns the key of the argument text.
func (e *errand) fromText(ctx context.Context, env *states.Env) (*gpg.Offer, error) {
	offer, err := e.ring.Read(ctx, env.View(), []byte(e.Text), e.id)
	switch {
	case err != nil:
		return nil, fmt.Errorf("text: %w", err)
	case offer.Keys == nil:
		return nil, fmt.Errorf("Passed text did not contain the requested key %s", e.id) //nolint:staticcheck // Salt's words
	case !e.accepts(offer):
		return nil, fmt.Errorf("text holds the key %s, but it's expired", e.id)
	}
	return &offer, nil
}

// fromSources returns the key of the first source that has it.
func (e *errand) fromSources(ctx context.Context, env *states.Env) (*gpg.Offer, error) {
	var faults []error
	for _, source := range e.Sources {
		offer, err := e.fromSource(ctx, env, source)
		if err == nil && offer.Keys != nil && e.accepts(offer) {
			return &offer, nil
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", cp.Redact(source), err))
		}
	}
	none := fmt.Errorf("none of the specified sources were found or contained the (unexpired) key %s", e.id)
	return nil, errors.Join(append([]error{none}, faults...)...)
}

func (e *errand) fromSource(ctx context.Context, env *states.Env, source string) (gpg.Offer, error) {
	content, err := cp.Fetch(ctx, env.Env, source)
	if err != nil {
		return gpg.Offer{}, err
	}
	text, err := cp.Load(content)
	if err != nil {
		return gpg.Offer{}, err
	}
	return e.ring.Read(ctx, env.View(), []byte(text), e.id)
}

// accepts takes an expired key only where there is none yet, as Salt does.
func (e *errand) accepts(offer gpg.Offer) bool { return e.old == nil || !offer.Keys[0].IsExpired() }
