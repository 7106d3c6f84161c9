package gpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/pgp"
)

// Offer is keys that are at hand, ready to be imported.
type Offer struct {
	Keys []Key
	data []byte
}

// Read returns the keys of some data. With IDs, it takes only those public keys, which may be none.
func (r Ring) Read(ctx context.Context, view host.View, data []byte, ids ...ID) (Offer, error) {
	var fingerprints []string
	selected, err := pgp.Select(data, func(fingerprint string) bool {
		isWanted := ids == nil || slices.ContainsFunc(ids, func(id ID) bool { return id.fits(fingerprint) })
		if isWanted {
			fingerprints = append(fingerprints, fingerprint)
		}
		return isWanted
	})
	if err != nil {
		return Offer{}, err
	}
	if ids != nil {
		data = selected
	}
	keys, err := r.describe(ctx, view, data)
	if errors.Is(err, tool.ErrGuessed) {
		for _, fingerprint := range fingerprints {
			keys = append(keys, ID(fingerprint).key())
		}
	} else if err != nil {
		return Offer{}, err
	}
	return Offer{r.withForeseenTrust(view, keys), data}, nil
}

// key is all that a simulation knows of one that it has not seen.
func (i ID) key() Key {
	const longID = 16
	digits := i.digits()
	if len(digits) <= longID {
		return Key{ID: digits}
	}
	return Key{ID: digits[len(digits)-longID:], Fingerprint: digits}
}

// keepTrust stops gpg from forgetting the trust in a key that another keyring of the home has too.
const keepTrust = "keep-ownertrust"

// Import returns what became of each key.
func (r Ring) Import(ctx context.Context, h host.Host, offer Offer) ([]Imported, error) {
	wanted := map[string]*Key{}
	for _, key := range offer.Keys {
		wanted[key.ID] = &key
	}
	command := r.command("--status-fd", "1", "--import-options", keepTrust, "--import")
	command.Stdin = string(offer.data)
	status, err := r.change(ctx, h, wanted, command)
	return parseImports(status), err
}

// keyserverLimit ends the wait for a server that does not answer.
const keyserverLimit = 2 * time.Minute

// Receive fetches keys from a keyserver, by default keys.openpgp.org.
func (r Ring) Receive(ctx context.Context, env *minion.Env, h host.Host, server string, ids ...ID) ([]Imported, error) {
	server = cmp.Or(server, "keys.openpgp.org")
	words := []string{"--status-fd", "1", "--keyserver", server, "--keyserver-options", keepTrust, "--recv-keys"}
	wanted := map[string]*Key{}
	for _, id := range ids {
		words = append(words, id.digits())
		old, err := r.Find(ctx, env.On(h), id)
		if err != nil {
			return nil, err
		}
		hoped := cmp.Or(old, new(id.key()))
		hoped.Expires = 0
		wanted[hoped.ID] = hoped
	}
	command := r.command(words...)
	command.Timeout = keyserverLimit
	status, err := r.change(ctx, h, wanted, command)
	return parseImports(status), err
}

// Imported is gpg's word on one key.
type Imported struct {
	Fingerprint string
	// Reason is 0 if nothing was new, and odd if the whole key was.
	Reason int
}

func parseImports(status string) (all []Imported) {
	for line := range strings.Lines(status) {
		var one Imported
		if _, err := fmt.Sscanf(line, "[GNUPG:] IMPORT_OK %d %s", &one.Reason, &one.Fingerprint); err == nil {
			all = append(all, one)
		}
	}
	return all
}

// SetTrust also has gpg work out anew which keys are valid, which a listing never does.
func (r Ring) SetTrust(ctx context.Context, h host.Host, key Key, trust Trust) error {
	r.foreseeTrust(h, key, trust)
	command := r.command("--import-ownertrust")
	command.Stdin = fmt.Sprintf("%s:%d:\n", key.Fingerprint, trust.number())
	if _, err := r.change(ctx, h, nil, command); err != nil {
		return err
	}
	_, err := r.change(ctx, h, nil, r.command("--check-trustdb"))
	return err
}

// CheckDeleting refuses a key whose private half would be left without it.
func (k Key) CheckDeleting() error {
	if k.Secret {
		return fmt.Errorf("the secret key of %s exists; remove it with gpg.delete_key and delete_secret=True", k.ID)
	}
	return nil
}

// Delete removes a key, with its private half if it has one. gpg also forgets the trust in it.
func (r Ring) Delete(ctx context.Context, h host.Host, key Key) error {
	r.foreseeTrust(h, key, "unknown")
	action := "--delete-keys"
	if key.Secret {
		action = "--delete-secret-and-public-keys"
	}
	_, err := r.change(ctx, h, map[string]*Key{key.ID: nil}, r.command("--yes", action, key.Fingerprint))
	return err
}
