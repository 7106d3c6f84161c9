package x509

import (
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Encoding is the format of a file.
type Encoding string

// The encodings.
const (
	PEM      Encoding = "pem"
	DER      Encoding = "der"
	PKCS7PEM Encoding = "pkcs7_pem"
	PKCS7DER Encoding = "pkcs7_der"
	PKCS12   Encoding = "pkcs12"
)

func (e Encoding) isText() bool { return e == PEM || e == PKCS7PEM }

func (e Encoding) among(allowed ...Encoding) error {
	if slices.Contains(allowed, e) {
		return nil
	}
	names := value.Texts(value.Strings(allowed).Items)
	return fmt.Errorf("encoding must be one of %s, not %s", strings.Join(names, ", "), e)
}

func (e Encoding) encode(blockType string, der []byte) []byte {
	if e.isText() {
		return pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der})
	}
	return der
}

// Format is the argument that chooses the format of a request or a revocation list.
type Format struct {
	Encoding Encoding `salt:"encoding" default:"pem" doc:"The format: pem or der."`
}

// CheckFormat refuses a format that does not fit.
func (f Format) CheckFormat() error { return f.Encoding.among(PEM, DER) }

// EncodeRequest takes its DER.
func (f Format) EncodeRequest(der []byte) []byte { return f.Encoding.encode(requestBlock, der) }

// EncodeList takes its DER.
func (f Format) EncodeList(der []byte) []byte { return f.Encoding.encode(listBlock, der) }

// KeyFormat holds the arguments that choose the format of a private key.
type KeyFormat struct {
	Passphrase string   `salt:"passphrase" doc:"Encrypt the key with this."`
	Encoding   Encoding `salt:"encoding" default:"pem" doc:"The format: pem, der or pkcs12."`
	Legacy     bool     `salt:"pkcs12_encryption_compat" doc:"Encrypt pkcs12 with triple DES and SHA-1, for old readers."`
	Cipher     Cipher   `salt:"cipher" default:"aes_256_cbc" doc:"The encryption of pem and der: aes_128_cbc, aes_192_cbc, aes_256_cbc or des_ede3_cbc."`

	_ args.Inert `salt:"verbose|text"`
}

// CheckFormat refuses a format that does not fit.
func (f KeyFormat) CheckFormat() error { return f.Encoding.among(PEM, DER, PKCS12) }

// Encode writes a key as PKCS #8, or into a container of PKCS #12.
func (f KeyFormat) Encode(key PrivateKey) ([]byte, error) {
	if f.Encoding == PKCS12 {
		return container{key: key, passphrase: f.Passphrase, legacy: f.Legacy}.encode()
	}
	if f.Passphrase == "" {
		return f.Encoding.encode(keyBlock, key.der()), nil
	}
	der, err := seal(f.Cipher.scheme(), key.der(), f.Passphrase)
	if err != nil {
		return nil, err
	}
	return f.Encoding.encode(sealedBlock, der), nil
}

// ChainFormat holds the arguments that choose the format of a certificate with its chain.
type ChainFormat struct {
	Encoding     Encoding `salt:"encoding" default:"pem" doc:"The format: pem, der, pkcs7_pem, pkcs7_der, or pkcs12, which also holds private_key."`
	Protection   string   `salt:"pkcs12_passphrase" doc:"Encrypt the key in pkcs12 with this."`
	Legacy       bool     `salt:"pkcs12_encryption_compat" doc:"Encrypt it with triple DES and SHA-1, for old readers."`
	FriendlyName string   `salt:"pkcs12_friendlyname" doc:"The name of the entry in pkcs12, which Java calls its alias."`
}

// CheckFormat refuses a format that does not fit.
func (f ChainFormat) CheckFormat(hasChain, hasKey bool) error {
	switch {
	case f.Encoding == DER && hasChain:
		return errors.New("the encoding der holds one certificate, and no append_certs")
	case f.Encoding == PKCS12 && !hasKey:
		return errors.New("the encoding pkcs12 needs private_key")
	}
	return f.Encoding.among(PEM, DER, PKCS7PEM, PKCS7DER, PKCS12)
}

// KeyOf reads the key that goes into the file with a certificate, which is none but for PKCS #12.
func (f ChainFormat) KeyOf(view host.View, a *Application) (PrivateKey, error) {
	if f.Encoding != PKCS12 {
		return PrivateKey{}, nil
	}
	key, err := a.PrivateKey.privateKey(view, a.Passphrase)
	if err != nil {
		return PrivateKey{}, fmt.Errorf("private_key: %w", err)
	}
	return key, nil
}

// Encode takes the holder's certificate first. Only PKCS #12 uses the key.
func (f ChainFormat) Encode(chain []*Certificate, key PrivateKey) ([]byte, error) {
	if err := f.CheckFormat(len(chain) > 1, key.signer != nil); err != nil {
		return nil, err
	}
	switch f.Encoding {
	case PKCS12:
		return container{key, chain, f.Protection, f.FriendlyName, f.Legacy}.encode()
	case PKCS7PEM, PKCS7DER:
		return f.Encoding.encode(pkcs7Block, encodePKCS7(chain)), nil
	case DER:
		return chain[0].Raw, nil
	}
	return []byte(pemOf(chain...)), nil
}

// Compare notes how the format of a file differs.
func (f ChainFormat) Compare(changes Changes, old Bundle) {
	changes.NoteEncoding(old, f.Encoding)
	if f.Encoding == PKCS12 && old.Encoding == PKCS12 {
		changes.Note("pkcs12_friendlyname", old.friendlyName != f.FriendlyName, value.Str(f.FriendlyName))
		changes.Flag("pkcs12_passphrase", old.encrypted != (f.Protection != ""))
	}
}

func pemOf(chain ...*Certificate) string {
	var text []byte
	for _, certificate := range chain {
		text = append(text, PEM.encode(certificateBlock, certificate.Raw)...)
	}
	return string(text)
}
