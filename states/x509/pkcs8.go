package x509

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"

	"gosalt/internal/args"
)

const sealedBlock = "ENCRYPTED PRIVATE KEY"

// sealedKey is RFC 8018's PBES2 with PBKDF2, as OpenSSL and Salt's x509_v2 write it.
type sealedKey struct {
	Scheme struct {
		ID         asn1.ObjectIdentifier
		Parameters struct {
			Derivation struct {
				ID         asn1.ObjectIdentifier
				Parameters struct {
					Salt       []byte
					Iterations int
					KeyLength  int                      `asn1:"optional"`
					Hash       pkix.AlgorithmIdentifier `asn1:"optional"`
				}
			}
			Cipher struct {
				ID asn1.ObjectIdentifier
				IV []byte
			}
		}
	}
	Data []byte
}

// maxIterations take some seconds.
const maxIterations = 10_000_000

// unseal returns the key with its padding, which the parser does not read.
func unseal(der []byte, passphrase string) ([]byte, error) {
	unknown := fmt.Errorf("this encryption of a key is %w", args.ErrUnsupported)
	var sealed sealedKey
	if _, err := asn1.Unmarshal(der, &sealed); err != nil {
		return nil, unknown
	}
	derivation := sealed.Scheme.Parameters.Derivation.Parameters
	encryption := sealed.Scheme.Parameters.Cipher
	hash := sha256.New
	if derivation.Hash.Algorithm == nil {
		hash = sha1.New
	} else if derivation.Hash.Algorithm.String() != "1.2.840.113549.2.9" {
		return nil, unknown
	}
	sizes := map[string]int{"2.16.840.1.101.3.4.1.2": 16, "2.16.840.1.101.3.4.1.22": 24, "2.16.840.1.101.3.4.1.42": 32} // AES-CBC
	size := sizes[encryption.ID.String()]
	if size == 0 || len(encryption.IV) != aes.BlockSize || len(sealed.Data)%aes.BlockSize != 0 || derivation.Iterations > maxIterations {
		return nil, unknown
	}
	key, err := pbkdf2.Key(hash, passphrase, derivation.Salt, derivation.Iterations, size)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	plain := make([]byte, len(sealed.Data))
	cipher.NewCBCDecrypter(block, encryption.IV).CryptBlocks(plain, sealed.Data)
	return plain, nil
}
