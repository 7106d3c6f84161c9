package x509

import (
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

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
	return splitPEM(text)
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
		blocks, text = append(blocks, block), rest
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
	if blocks = certificateBlocks(blocks); err == nil && len(blocks) == 0 {
		err = errors.New("no certificate was found")
	}
	return blocks, err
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
