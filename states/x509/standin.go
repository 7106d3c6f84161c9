package x509

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
)

// A simulated machine gets stand-ins for keys: Ed25519 keys that are derived from their path, with a header
// that names the kind they stand for. An RSA key takes longer to make than a whole node takes to validate,
// and a random one would differ between the two sides of a comparison.
const standInHeader = "Stands-For"

// simulated reports whether what is written to view stays in memory.
func simulated(view host.View) bool { return !view.RunMode().IsReal() }

func standInKey(name, kind string) (ed25519.PrivateKey, *pem.Block, error) {
	seed := sha256.Sum256([]byte(name + "\x00" + kind))
	key := ed25519.NewKeyFromSeed(seed[:])
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return key, &pem.Block{Type: "PRIVATE KEY", Headers: map[string]string{standInHeader: kind}, Bytes: der}, err
}

// isPlaceholder reports whether text is an encrypted value that an offline run could not open.
func isPlaceholder(text string) bool { return strings.TrimSpace(text) == secret.Placeholder }

// standInSecret is what such a value is read as: a key and a certificate, since it may be either.
func standInSecret() ([]*pem.Block, error) {
	key, block, err := standInKey("", secret.Placeholder)
	if err != nil {
		return nil, err
	}
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: secret.Placeholder}, SerialNumber: big.NewInt(1), BasicConstraintsValid: true, IsCA: true,
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	der, err := x509.CreateCertificate(nil, authority, authority, key.Public(), key)
	return []*pem.Block{block, {Type: "CERTIFICATE", Bytes: der}}, err
}
