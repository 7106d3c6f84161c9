package x509

import (
	"bytes"
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/states"
)

// A private key cannot be made again, so a state replaces only one that the journal knows as gosalt's own.

// unreadable is the fingerprint of what may be a key, in a form that is not understood.
const unreadable = "unreadable"

func fingerprintOf(key crypto.PublicKey) string {
	der, _ := x509.MarshalPKIXPublicKey(key) // it takes every kind that parses
	return fmt.Sprintf("%x", sha256.Sum256(der))
}

// keysIn returns the fingerprints of the private keys in a file's content.
func keysIn(view host.View, data []byte, passphrase string) []string {
	blocks, err := parsePEM(view, string(data))
	if err != nil && (isDER(data) || bytes.Contains(data, []byte("PRIVATE KEY"))) {
		return []string{unreadable}
	}
	var fingerprints []string
	for _, block := range blocks {
		if !isPrivateKey(block) {
			continue
		}
		fingerprint := fmt.Sprintf("%x", sha256.Sum256(block.Bytes))
		if key, err := parsePrivateKey(view, []*pem.Block{block}, passphrase); err == nil {
			fingerprint = fingerprintOf(key.Public())
		}
		fingerprints = append(fingerprints, fingerprint)
	}
	return fingerprints
}

// checkLoss fails if going from the keys held to those kept would lose one that is not gosalt's to lose.
func (t *Target) checkLoss(env *states.Env, held, kept []string) error {
	for _, key := range held {
		switch {
		case t.Overwrite || slices.Contains(kept, key) || env.Journal.OwnsKey(env.View(), t.Name, key):
		case key == unreadable:
			return fmt.Errorf("%s may hold a private key, in a form that cannot be read; set overwrite to replace the file", t.Name)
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

// checkAuthority keeps another's authority from being renamed, which would void all that it has signed.
func (c *CertificateManaged) checkAuthority(env *states.Env, o order, old *x509.Certificate) error {
	if c.Overwrite || old == nil || !old.IsCA || o.issuer != o.template {
		return nil
	}
	sameName := Name(old.Subject.Names).text() == Name(o.template.Subject.Names).text()
	if sameName || env.Journal.OwnsKey(env.View(), host.Path(c.SigningKey), fingerprintOf(old.PublicKey)) {
		return nil
	}
	return fmt.Errorf("%s is the authority %s, whose key gosalt did not make; set overwrite to replace it", c.Name, old.Subject)
}
