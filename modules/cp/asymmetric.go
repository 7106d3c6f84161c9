package cp

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// verifyBare checks signatures without an envelope, such as those of openssl dgst and cosign sign-blob.
func (s Source) verifyBare(
	ctx context.Context, file *File, content host.Content, signature Signature,
) (host.Content, error) {
	var signatures [][]byte
	for _, reference := range signature.detached {
		data, err := s.material(ctx, file.env, reference)
		if err != nil {
			return nil, err
		}
		signatures = append(signatures, data)
	}
	signed := map[Signer]bool{}
	for _, signer := range slices.Concat(s.SignedByAny, s.SignedByAll) {
		data, err := s.material(ctx, file.env, string(signer))
		if err != nil {
			return nil, err
		}
		fits, err := verifierOf(data, content)
		if err != nil {
			return nil, err
		}
		signed[signer] = slices.ContainsFunc(signatures, fits)
	}
	if err := s.checkSigners(func(signer Signer) bool { return signed[signer] }); err != nil {
		return nil, err
	}
	return content, nil
}

// material returns a key or a signature, which is given as text or lies at a URL or path.
func (s Source) material(ctx context.Context, env *minion.Env, reference string) ([]byte, error) {
	// Base64 may start with a slash, and a path may be base64, but hardly one as long as the shortest key.
	const shortest = 44
	file, err := s.locate(env, reference)
	if err != nil {
		if data, armored := unarmor(reference); armored && len(data) >= shortest {
			return data, nil
		}
		return nil, err
	}
	text, err := file.load(ctx)
	if err != nil {
		return nil, err
	}
	data, _ := unarmor(value.Text(text))
	return data, nil
}

// unarmor decodes PEM or base64, and returns anything else as it is.
func unarmor(text string) (data []byte, armored bool) {
	plain := strings.TrimPrefix(text, "\ufeff")
	if block, _ := pem.Decode([]byte(plain)); block != nil {
		return block.Bytes, true
	}
	data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(plain))
	if err != nil {
		return []byte(text), false
	}
	return data, true
}

// verifierOf returns the test for a signature of content by a key or a certificate.
func verifierOf(der []byte, content host.Content) (func(signature []byte) bool, error) {
	key, err := x509.ParsePKIXPublicKey(der)
	if err != nil {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, errors.New("a signer is neither an RSA, ECDSA or Ed25519 public key nor a certificate")
		}
		key = certificate.PublicKey
	}
	digest, err := host.DigestOf(content, "sha256")
	if err != nil {
		return nil, err
	}
	sum, _ := hex.DecodeString(digest.Hex) // a digest is hex
	switch key := key.(type) {
	case *rsa.PublicKey:
		return func(signature []byte) bool { return rsa.VerifyPSS(key, crypto.SHA256, sum, signature, nil) == nil }, nil
	case *ecdsa.PublicKey:
		return func(signature []byte) bool { return ecdsa.VerifyASN1(key, sum, signature) }, nil
	case ed25519.PublicKey:
		whole, err := Load(content)
		if err != nil {
			return nil, err
		}
		return func(signature []byte) bool { return ed25519.Verify(key, []byte(whole), signature) }, nil
	}
	return nil, fmt.Errorf("a key other than RSA, ECDSA and Ed25519 is %w", args.ErrUnsupported)
}
