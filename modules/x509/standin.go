package x509

import (
	"crypto"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"math/big"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
)

// A simulated machine gets stand-ins for keys. An RSA key takes longer to make than a whole node takes to validate,
// and a random one would differ between the two sides of a comparison. A stand-in is an Ed25519 key whose seed
// starts with the kind that it stands for, and so keeps that in every encoding.
const standInLabel = "stand-in %s %d "

// simulated reports whether what is written to view stays in memory.
func simulated(view host.View) bool { return !view.RunMode().IsReal() }

func standIn(kind Kind, occasion string) PrivateKey {
	seed := sha256.Sum256([]byte(occasion))
	copy(seed[:], fmt.Sprintf(standInLabel, kind.Algorithm, kind.Size))
	key := keyOf(ed25519.NewKeyFromSeed(seed[:]))
	key.Kind = kind
	return key
}

// standsFor returns the zero Kind for a real key.
func standsFor(signer crypto.Signer) Kind {
	key, ok := signer.(ed25519.PrivateKey)
	if !ok {
		return Kind{}
	}
	var kind Kind
	if _, err := fmt.Sscanf(string(key.Seed()), standInLabel, &kind.Algorithm, &kind.Size); err != nil {
		return Kind{}
	}
	return kind
}

// unknownKey stands for one that a simulation cannot get at: an encrypted value, or the key of another node.
func unknownKey() PrivateKey { return standIn(Kind{Algorithm: "unknown"}, "") }

// IsUnknown reports whether the key stands for one that may be of any kind.
func (k PrivateKey) IsUnknown() bool { return k.Kind.Algorithm == "unknown" }

// isPlaceholder reports whether text is an encrypted value that an offline run could not open.
func isPlaceholder(text string) bool { return strings.TrimSpace(text) == secret.Placeholder }

// unknownSecret is what such a value is read as: a key and a certificate, since it may be either.
func unknownSecret() (Bundle, error) {
	key := unknownKey()
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: secret.Placeholder}, SerialNumber: big.NewInt(1),
		BasicConstraintsValid: true, IsCA: true,
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	der, err := x509.CreateCertificate(nil, authority, authority, key.signer.Public(), key.signer)
	if err != nil {
		return Bundle{}, err
	}
	blocks := []*pem.Block{{Type: keyBlock, Bytes: key.der()}, {Type: certificateBlock, Bytes: der}}
	return Bundle{Blocks: blocks, Encoding: PEM}, nil
}

// clock stands still for a day on a simulated machine, so that two simulations of one node give the same file.
func clock(view host.View) time.Time {
	if simulated(view) {
		return time.Now().UTC().Truncate(24 * time.Hour)
	}
	return time.Now().UTC()
}

// clockSkew lets a machine whose clock is a little behind accept what has just been signed.
const clockSkew = 5 * time.Minute
