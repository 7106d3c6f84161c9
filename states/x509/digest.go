package x509

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Digest is the hash of a signature.
type Digest string

func digests() []Digest { return []Digest{"sha256", "sha384", "sha512"} }

func (d *Digest) DecodeArg(given value.Value) error {
	*d = Digest(strings.ToLower(value.Text(given)))
	if !slices.Contains(digests(), *d) {
		return fmt.Errorf("%s is %w", *d, args.ErrUnsupported)
	}
	return nil
}

func (d Digest) algorithm(key crypto.PublicKey) x509.SignatureAlgorithm {
	at := slices.Index(digests(), d)
	switch key.(type) {
	case *rsa.PublicKey:
		return [...]x509.SignatureAlgorithm{x509.SHA256WithRSA, x509.SHA384WithRSA, x509.SHA512WithRSA}[at]
	case *ecdsa.PublicKey:
		return [...]x509.SignatureAlgorithm{x509.ECDSAWithSHA256, x509.ECDSAWithSHA384, x509.ECDSAWithSHA512}[at]
	}
	return x509.PureEd25519
}

// differs is false for Ed25519, which has no choice of hash.
func (d Digest) differs(used x509.SignatureAlgorithm) bool {
	return used != x509.PureEd25519 && !strings.Contains(strings.ToLower(used.String()), string(d))
}
