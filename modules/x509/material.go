package x509

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Material is the path of a file, or what one would hold: as it is, in base64 or in hex. Messages never quote it.
type Material string

func (m *Material) DecodeArg(given value.Value) error {
	if data, ok := given.(value.Bytes); ok {
		*m = Material(data)
		return nil
	}
	return args.Decode((*string)(m), given)
}

func (m Material) isPath() bool { return strings.HasPrefix(string(m), "/") }

// Load reads the material. Only PKCS #12 needs the passphrase.
func (m Material) Load(view host.View, passphrase string) (Bundle, error) {
	if !m.isPath() {
		return Parse(view, m.inline(), passphrase)
	}
	path, err := host.ParsePath(string(m))
	if err != nil {
		return Bundle{}, err
	}
	data, err := ReadFile(view, path)
	if err != nil {
		return Bundle{}, err
	}
	bundle, err := Parse(view, data, passphrase)
	if err != nil {
		return Bundle{}, fmt.Errorf("%s: %w", path, err)
	}
	return bundle, nil
}

func (m Material) inline() []byte {
	text := strings.Join(strings.Fields(strings.TrimPrefix(string(m), "b64:")), "")
	if data, err := hex.DecodeString(text); err == nil {
		return data
	}
	if data, err := base64.StdEncoding.DecodeString(text); err == nil {
		return data
	}
	return []byte(m)
}

// maxFileSize is far above a system's whole bundle of authorities.
const maxFileSize = 16 << 20

// ReadFile reads a file of keys or certificates.
func ReadFile(view host.FileView, path host.Path) ([]byte, error) {
	content, err := view.Content(path)
	if err != nil {
		return nil, err
	}
	if content.Size() > maxFileSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB for a PEM file", path, maxFileSize>>20)
	}
	return host.ReadAll(content)
}

func (m Material) privateKey(view host.View, passphrase string) (PrivateKey, error) {
	bundle, err := m.Load(view, passphrase)
	if err != nil {
		return PrivateKey{}, err
	}
	return bundle.PrivateKey(view, passphrase)
}

func (m Material) publicKey(view host.View, passphrase string) (PublicKey, error) {
	bundle, err := m.Load(view, passphrase)
	if err != nil {
		return "", err
	}
	return bundle.publicKey(view, passphrase)
}

func (m Material) request(view host.View) (*x509.CertificateRequest, error) {
	bundle, err := m.Load(view, "")
	if err != nil {
		return nil, err
	}
	return bundle.Request()
}

func (m Material) list(view host.View) (*x509.RevocationList, error) {
	bundle, err := m.Load(view, "")
	if err != nil {
		return nil, err
	}
	return bundle.List()
}

func (m Material) certificate(view host.View) (*Certificate, error) {
	all, err := chainOf(view, m)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// chainOf returns all the certificates of each material.
func chainOf(view host.View, materials ...Material) (chain []*Certificate, err error) {
	for _, material := range materials {
		bundle, err := material.Load(view, "")
		if err != nil {
			return nil, err
		}
		certificates, err := bundle.Certificates()
		if err != nil {
			return nil, err
		}
		chain = append(chain, certificates...)
	}
	return chain, nil
}

// authority reads the certificate of a signing key.
func (m Material) authority(view host.View, signer PrivateKey) (*Certificate, error) {
	issuer, err := m.certificate(view)
	if err != nil {
		return nil, fmt.Errorf("signing_cert: %w", err)
	}
	if !signer.IsUnknown() && signer.Public != KeyIn(issuer) {
		//nolint:staticcheck // Salt's words
		return nil, errors.New("Signing private key does not match the certificate in signing_cert")
	}
	return issuer, nil
}
