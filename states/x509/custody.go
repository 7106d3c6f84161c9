package x509

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/modules/x509"
	"gosalt/states"
)

// A private key cannot be made again, so a state replaces only one that the journal knows as gosalt's own.

// unreadable is the fingerprint of what may be a key, in a form that is not understood.
const unreadable = "unreadable"

// keysIn returns the fingerprints of the private keys in a bundle.
func keysIn(view host.View, bundle x509.Bundle, passphrase string) (fingerprints []string) {
	for _, block := range bundle.Keys() {
		fingerprint := fmt.Sprintf("%x", sha256.Sum256(block.Bytes))
		if key, err := x509.ParseKey(view, block, passphrase); err == nil {
			fingerprint = key.Public.Fingerprint()
		}
		fingerprints = append(fingerprints, fingerprint)
	}
	return fingerprints
}

// held returns the fingerprints of the private keys in the file.
func (d *draft) held(view host.View, passphrase string) []string {
	if d.fault != nil && x509.MayHoldKey(d.data) {
		return []string{unreadable}
	}
	return keysIn(view, d.old, passphrase)
}

// ownsKey also knows the file that a link leads to.
func ownsKey(env *states.Env, path host.Path, key string) bool {
	if env.Journal.OwnsKey(env.View(), path, key) {
		return true
	}
	target, err := env.View().Resolve(path)
	return err == nil && env.Journal.OwnsKey(env.View(), target, key)
}

// checkLoss fails if going from the keys held to those kept would lose one that is not gosalt's to lose.
func (t *Target) checkLoss(env *states.Env, held, kept []string) error {
	for _, key := range held {
		switch {
		case t.Overwrite || slices.Contains(kept, key) || ownsKey(env, t.Name, key):
		case key == unreadable:
			return fmt.Errorf("%s may hold a private key, in a form that cannot be read; set overwrite to replace it", t.Name)
		default:
			return fmt.Errorf("%s holds a private key that gosalt did not put there; set overwrite to replace it", t.Name)
		}
	}
	return nil
}

// own comes before the write, and so keeps the claim to the keys that the file still holds.
func (t *Target) own(env *states.Env, h host.Host, held, coming []string) error {
	isOwn := func(key string) bool { return env.Journal.OwnsKey(h, t.Name, key) }
	if !slices.ContainsFunc(coming, func(key string) bool { return !isOwn(key) }) {
		return nil
	}
	still := slices.DeleteFunc(slices.Clone(held), func(key string) bool { return !isOwn(key) })
	return env.Journal.OwnKeys(h, t.Name, slices.Concat(still, coming))
}

// owning returns a plan that claims the keys which the file is given, also if it has them already.
func (t *Target) owning(env *states.Env, plan states.Plan, held, coming []string) states.Plan {
	upkeep := plan.Record
	plan.Record = func(h host.Host) error {
		if err := t.own(env, h, held, coming); err != nil || upkeep == nil {
			return err
		}
		return upkeep(h)
	}
	return plan
}

// checkAuthority keeps another's authority from being renamed, which would void all that it has signed.
func (t *Target) checkAuthority(env *states.Env, order *x509.Order, old *x509.Certificate) error {
	if t.Overwrite || !order.Renames(old) {
		return nil
	}
	keyFile, err := host.ParsePath(string(cmp.Or(order.SigningKey, order.PrivateKey)))
	if err == nil && ownsKey(env, keyFile, x509.KeyIn(old).Fingerprint()) {
		return nil
	}
	return fmt.Errorf("%s is the authority %s, whose key gosalt did not make; set overwrite to replace it",
		t.Name, old.Subject)
}
