package x509

import (
	"crypto"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
)

// Material is PEM text, or the path of a file that holds it. Messages never quote the text.
type Material string

// blocks reads the material. It has at least one block.
func (m Material) blocks(view host.View) ([]*pem.Block, error) {
	if !strings.HasPrefix(string(m), "/") {
		return parsePEM(view, string(m))
	}
	path, err := host.ParsePath(string(m))
	if err != nil {
		return nil, err
	}
	data, err := readFile(view, path)
	if err != nil {
		return nil, err
	}
	blocks, err := parsePEM(view, string(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return blocks, nil
}

func parsePEM(view host.View, text string) ([]*pem.Block, error) {
	if simulated(view) && isPlaceholder(text) {
		return standInSecret()
	}
	if isDER([]byte(text)) {
		return readDER([]byte(text))
	}
	return splitPEM(text)
}

// isDER goes by the tag of a sequence, which is also the digit 0.
func isDER(data []byte) bool {
	rest, err := asn1.Unmarshal(data, new(asn1.RawValue))
	return err == nil && len(rest) == 0 && data[0] == 0x30
}

func readDER(der []byte) ([]*pem.Block, error) {
	as := func(blockType string) ([]*pem.Block, error) { return []*pem.Block{{Type: blockType, Bytes: der}}, nil }
	if _, err := x509.ParseCertificate(der); err == nil {
		return as("CERTIFICATE")
	}
	if _, err := x509.ParseCertificateRequest(der); err == nil {
		return as(requestBlock)
	}
	if _, err := x509.ParseRevocationList(der); err == nil {
		return as(listBlock)
	}
	for _, blockType := range []string{"PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY"} {
		if _, err := parseSigner(blockType, der); err == nil {
			return as(blockType)
		}
	}
	return nil, fmt.Errorf("this binary form, such as PKCS #12, is %w", args.ErrUnsupported)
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
		if block.Bytes, err = base64.StdEncoding.DecodeString(strings.Join(words, "")); err != nil || len(block.Bytes) == 0 {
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

func encodePEM(blocks ...*pem.Block) string {
	var text strings.Builder
	for _, block := range blocks {
		text.Write(pem.EncodeToMemory(block))
	}
	return text.String()
}

func isPrivateKey(block *pem.Block) bool { return strings.Contains(block.Type, "PRIVATE KEY") }

func certificateBlocks(blocks []*pem.Block) (certificates []*pem.Block) {
	for _, block := range blocks {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, block)
		}
	}
	return certificates
}

func (m Material) certificates(view host.View) ([]*pem.Block, error) {
	blocks, err := m.blocks(view)
	if err != nil {
		return nil, err
	}
	blocks = certificateBlocks(blocks)
	if len(blocks) == 0 {
		return nil, errors.New("no certificate was found")
	}
	return blocks, nil
}

// authority reads the certificate of a signing key.
func (m Material) authority(view host.View, signer privateKey) (*x509.Certificate, error) {
	blocks, err := m.certificates(view)
	if err != nil {
		return nil, fmt.Errorf("signing_cert: %w", err)
	}
	issuer, err := x509.ParseCertificate(blocks[0].Bytes)
	switch {
	case err != nil:
		return nil, fmt.Errorf("signing_cert: %w", err)
	case isPlaceholder(signer.kind):
		issuer.PublicKey = signer.Public()
	case !sameKey(signer.Public(), issuer.PublicKey):
		return nil, errors.New("signing_private_key does not match signing_cert")
	}
	return issuer, nil
}

func (m Material) privateKey(view host.View, passphrase string) (privateKey, error) {
	blocks, err := m.blocks(view)
	if err != nil {
		return privateKey{}, err
	}
	return parsePrivateKey(view, blocks, passphrase)
}

// publicKey takes it from a public key, a certificate, a request or a private key.
func (m Material) publicKey(view host.View, passphrase string) (crypto.PublicKey, error) {
	blocks, err := m.blocks(view)
	if err != nil {
		return nil, err
	}
	switch first := blocks[0]; first.Type {
	case "PUBLIC KEY":
		return x509.ParsePKIXPublicKey(first.Bytes)
	case "RSA PUBLIC KEY":
		return x509.ParsePKCS1PublicKey(first.Bytes)
	case "CERTIFICATE":
		certificate, err := x509.ParseCertificate(first.Bytes)
		if err != nil {
			return nil, err
		}
		return certificate.PublicKey, nil
	case "CERTIFICATE REQUEST":
		request, err := m.request(view)
		if err != nil {
			return nil, err
		}
		return request.PublicKey, nil
	}
	key, err := parsePrivateKey(view, blocks, passphrase)
	if err != nil {
		return nil, err
	}
	return key.Public(), nil
}

func (m Material) request(view host.View) (*x509.CertificateRequest, error) {
	blocks, err := m.blocks(view)
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(blocks[0].Type, "CERTIFICATE REQUEST") {
		return nil, errors.New("no certificate request was found")
	}
	request, err := x509.ParseCertificateRequest(blocks[0].Bytes)
	if err != nil {
		return nil, err
	}
	return request, request.CheckSignature()
}
