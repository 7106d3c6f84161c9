package x509

import (
	"bytes"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
)

// The types of PEM block.
const (
	certificateBlock = "CERTIFICATE"
	requestBlock     = "CERTIFICATE REQUEST"
	listBlock        = "X509 CRL"
	publicBlock      = "PUBLIC KEY"
	keyBlock         = "PRIVATE KEY"
	sealedBlock      = "ENCRYPTED PRIVATE KEY"
	pkcs7Block       = "PKCS7"
)

// Certificate is one that has been parsed.
type Certificate = x509.Certificate

// Bundle is what a file or an argument holds, in whichever encoding. The zero Bundle holds nothing.
type Bundle struct {
	Blocks   []*pem.Block
	Encoding Encoding

	// These describe a PKCS #12 file.
	friendlyName string
	encrypted    bool
}

// Parse returns a bundle with at least one block. Only PKCS #12 needs the passphrase.
func Parse(view host.View, data []byte, passphrase string) (Bundle, error) {
	if simulated(view) && isPlaceholder(string(data)) {
		return unknownSecret()
	}
	if isDER(data) {
		return parseDER(data, passphrase)
	}
	blocks, err := splitPEM(string(data))
	if err != nil {
		return Bundle{}, err
	}
	if blocks[0].Type == pkcs7Block {
		return Bundle{Blocks: blocks, Encoding: PKCS7PEM}, nil
	}
	return Bundle{Blocks: blocks, Encoding: PEM}, nil
}

// isDER goes by the tag of a sequence, which is also the digit 0.
func isDER(data []byte) bool { return is[asn1.RawValue](data) && data[0] == 0x30 }

// MayHoldKey reports whether data that Parse refuses could still be a private key.
func MayHoldKey(data []byte) bool {
	const openEnded = "\x30\x80" // some writers of PKCS #12 give a sequence no length
	return isDER(data) || bytes.HasPrefix(data, []byte(openEnded)) || bytes.Contains(data, []byte(keyBlock))
}

func parseDER(der []byte, passphrase string) (Bundle, error) {
	block := &pem.Block{Type: typeOfDER(der), Bytes: der}
	if block.Type == pkcs7Block {
		return Bundle{Blocks: []*pem.Block{block}, Encoding: PKCS7DER}, nil
	}
	if block.Type != "" {
		return Bundle{Blocks: []*pem.Block{block}, Encoding: DER}, nil
	}
	file, err := fromDER[pfx](der)
	if err != nil {
		return Bundle{}, errors.New("the binary data is no key, certificate, request or revocation list")
	}
	bundle, err := file.open(passphrase)
	if err == nil && bundle.Blocks == nil {
		return Bundle{}, errContainer
	}
	return bundle, err
}

func typeOfDER(der []byte) string {
	if _, err := x509.ParseCertificate(der); err == nil {
		return certificateBlock
	}
	if _, err := x509.ParseCertificateRequest(der); err == nil {
		return requestBlock
	}
	if _, err := x509.ParseRevocationList(der); err == nil {
		return listBlock
	}
	if _, err := parsePKCS7(der); err == nil {
		return pkcs7Block
	}
	for _, blockType := range []string{keyBlock, "RSA PRIVATE KEY", "EC PRIVATE KEY"} {
		if _, err := parseSigner(&pem.Block{Type: blockType, Bytes: der}); err == nil {
			return blockType
		}
	}
	switch {
	case is[sealed](der):
		return sealedBlock
	case is[publicKeyInfo](der):
		return publicBlock
	}
	return ""
}

// splitPEM also reads blocks whose line breaks were lost or indented on the way through YAML and Jinja.
func splitPEM(text string) (blocks []*pem.Block, err error) {
	for {
		_, rest, found := strings.Cut(text, "-----BEGIN ")
		if !found {
			break
		}
		kind, rest, _ := strings.Cut(rest, "-----")
		body, rest, closed := strings.Cut(rest, "-----END "+kind+"-----")
		if !closed {
			return nil, fmt.Errorf("PEM block %d has no end", len(blocks)+1)
		}
		block := &pem.Block{Type: kind, Headers: map[string]string{}}
		words := strings.Fields(strings.ReplaceAll(body, `\n`, "\n"))
		for ; len(words) > 1 && strings.HasSuffix(words[0], ":"); words = words[2:] {
			name, _, _ := strings.Cut(words[0], ":")
			block.Headers[name] = words[1]
		}
		block.Bytes, err = base64.StdEncoding.DecodeString(strings.Join(words, ""))
		if err != nil || len(block.Bytes) == 0 {
			return nil, fmt.Errorf("PEM block %d is not base64", len(blocks)+1)
		}
		blocks = append(blocks, block)
		text = rest
	}
	if len(blocks) == 0 {
		return nil, errors.New("expected PEM text or an absolute path to it")
	}
	return blocks, nil
}

// EncodePEM writes blocks in their regular layout.
func EncodePEM(blocks ...*pem.Block) string {
	var text strings.Builder
	for _, block := range blocks {
		text.Write(pem.EncodeToMemory(block))
	}
	return text.String()
}

func isPrivateKey(block *pem.Block) bool { return strings.Contains(block.Type, keyBlock) }

// Keys returns the blocks of private keys.
func (b Bundle) Keys() []*pem.Block {
	return slices.DeleteFunc(slices.Clone(b.Blocks), func(block *pem.Block) bool { return !isPrivateKey(block) })
}

// first returns the content of the first block whose type ends so, or nil. Old tools write NEW CERTIFICATE REQUEST.
func (b Bundle) first(blockType string) []byte {
	for _, block := range b.Blocks {
		if strings.HasSuffix(block.Type, blockType) {
			return block.Bytes
		}
	}
	return nil
}

// PrivateKey returns the first one.
func (b Bundle) PrivateKey(view host.View, passphrase string) (PrivateKey, error) {
	keys := b.Keys()
	if len(keys) == 0 {
		return PrivateKey{}, errors.New("no private key was found")
	}
	key, err := ParseKey(view, keys[0], passphrase)
	key.Encrypted = key.Encrypted || b.encrypted
	return key, err
}

// Certificates returns at least one, the holder's first.
func (b Bundle) Certificates() ([]*Certificate, error) {
	var joined []byte
	for _, block := range b.Blocks {
		if block.Type == certificateBlock {
			joined = append(joined, block.Bytes...)
		}
		if block.Type != pkcs7Block {
			continue
		}
		members, err := parsePKCS7(block.Bytes)
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			joined = append(joined, member.FullBytes...)
		}
	}
	if joined == nil {
		return nil, errors.New("no certificate was found")
	}
	certificates, err := x509.ParseCertificates(joined)
	if err != nil || b.Encoding == PEM {
		return certificates, err
	}
	return holderFirst(certificates), nil
}

// holderFirst serves the encodings that hold a set, which some writers sort. The holder has issued none of the others.
func holderFirst(set []*Certificate) []*Certificate {
	at := slices.IndexFunc(set, func(candidate *Certificate) bool {
		return !slices.ContainsFunc(set, func(other *Certificate) bool {
			return other != candidate && bytes.Equal(other.RawIssuer, candidate.RawSubject)
		})
	})
	at = max(at, 0)
	return slices.Concat(set[at:at+1], set[:at], set[at+1:])
}

// Request returns the first one, whose signature it has checked.
func (b Bundle) Request() (*x509.CertificateRequest, error) {
	der := b.first(requestBlock)
	if der == nil {
		return nil, errors.New("no certificate request was found")
	}
	request, err := x509.ParseCertificateRequest(der)
	if err != nil {
		return nil, err
	}
	if !envelope(der).isBy(PublicKey(request.RawSubjectPublicKeyInfo)) {
		return nil, errors.New("the request is not signed by its own key")
	}
	return request, nil
}

// List returns the first revocation list.
func (b Bundle) List() (*x509.RevocationList, error) {
	der := b.first(listBlock)
	if der == nil {
		return nil, errors.New("no revocation list was found")
	}
	return x509.ParseRevocationList(der)
}

// publicKey takes it from a public key, a certificate, a request or a private key.
func (b Bundle) publicKey(view host.View, passphrase string) (PublicKey, error) {
	switch first := b.Blocks[0]; {
	case first.Type == publicBlock && is[publicKeyInfo](first.Bytes):
		return PublicKey(first.Bytes), nil
	case first.Type == "RSA PUBLIC KEY":
		key, err := x509.ParsePKCS1PublicKey(first.Bytes)
		if err != nil {
			return "", err
		}
		return publicKeyOf(key), nil
	case first.Type == certificateBlock || first.Type == pkcs7Block:
		certificates, err := b.Certificates()
		if err != nil {
			return "", err
		}
		return KeyIn(certificates[0]), nil
	case strings.HasSuffix(first.Type, requestBlock):
		request, err := b.Request()
		if err != nil {
			return "", err
		}
		return PublicKey(request.RawSubjectPublicKeyInfo), nil
	}
	key, err := b.PrivateKey(view, passphrase)
	return key.Public, err
}

// KeyIn returns the key that a certificate is for.
func KeyIn(certificate *Certificate) PublicKey { return PublicKey(certificate.RawSubjectPublicKeyInfo) }
