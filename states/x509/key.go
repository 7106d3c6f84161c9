package x509

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
)

// privateKey is a key with its kind, such as rsa-2048.
type privateKey struct {
	crypto.Signer
	kind      string
	encrypted bool
}

var errPassphrase = errors.New("the passphrase does not open the private key")

func parsePrivateKey(view host.View, blocks []*pem.Block, passphrase string) (key privateKey, err error) {
	at := slices.IndexFunc(blocks, isPrivateKey)
	if at < 0 {
		return key, errors.New("no private key was found")
	}
	block := blocks[at]
	blockType, der := block.Type, block.Bytes
	key.encrypted = blockType == sealedBlock || block.Headers["DEK-Info"] != ""
	if blockType == sealedBlock {
		blockType = "PRIVATE KEY"
		if der, err = unseal(der, passphrase); err != nil {
			return key, err
		}
	} else if key.encrypted {
		//nolint:staticcheck // This is the format that Salt's x509 module writes.
		if der, err = x509.DecryptPEMBlock(block, []byte(passphrase)); err != nil {
			return key, errPassphrase
		}
	}
	key.Signer, err = parseSigner(blockType, der)
	if err != nil && key.encrypted {
		return key, errPassphrase
	}
	if err != nil {
		return key, err
	}
	key.kind = block.Headers[standInHeader]
	if key.kind == "" || !simulated(view) {
		key.kind = kindOf(key.Public())
	}
	return key, nil
}

func parseSigner(blockType string, der []byte) (crypto.Signer, error) {
	switch blockType {
	case "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(der)
	case "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(der)
	case "PRIVATE KEY":
		key, err := x509.ParsePKCS8PrivateKey(der)
		if signer, ok := key.(crypto.Signer); ok || err != nil {
			return signer, err
		}
		return nil, errors.New("the private key is not one that can sign")
	}
	return nil, fmt.Errorf("a key of the form %s is %w", blockType, args.ErrUnsupported)
}

func kindOf(key crypto.PublicKey) string {
	switch key := key.(type) {
	case *rsa.PublicKey:
		return fmt.Sprint("rsa-", key.N.BitLen())
	case *ecdsa.PublicKey:
		return fmt.Sprint("ec-", key.Params().BitSize)
	}
	return "ed25519"
}

func sameKey(a, b crypto.PublicKey) bool {
	key, ok := a.(interface{ Equal(crypto.PublicKey) bool })
	return ok && key.Equal(b)
}

func curveOf(size int) elliptic.Curve {
	switch size {
	case 256:
		return elliptic.P256()
	case 384:
		return elliptic.P384()
	case 521:
		return elliptic.P521()
	}
	return nil
}

func generateKey(algorithm string, size int) (block *pem.Block, err error) {
	var key crypto.Signer
	switch algorithm {
	case "rsa":
		key, err := rsa.GenerateKey(rand.Reader, size)
		if err != nil {
			return nil, err
		}
		return &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}, nil
	case "ec":
		key, err = ecdsa.GenerateKey(curveOf(size), rand.Reader)
	default:
		_, key, err = ed25519.GenerateKey(rand.Reader)
	}
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return &pem.Block{Type: "PRIVATE KEY", Bytes: der}, err
}

func cipherNamed(name string) x509.PEMCipher {
	switch name {
	case "aes_128_cbc":
		return x509.PEMCipherAES128
	case "aes_192_cbc":
		return x509.PEMCipherAES192
	case "aes_256_cbc":
		return x509.PEMCipherAES256
	case "des_ede3_cbc":
		return x509.PEMCipher3DES
	}
	return 0
}
