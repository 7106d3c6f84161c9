package x509

import (
	"bytes"
	"crypto"
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// sealed is data under a passphrase, as in an encrypted key of PKCS #8.
type sealed struct {
	Scheme pkix.AlgorithmIdentifier
	Data   []byte
}

const (
	pbes2ID  = "1.2.840.113549.1.5.13"
	pbkdf2ID = "1.2.840.113549.1.5.12"
	// legacyID is the scheme of PKCS #12 with SHA-1 and triple DES.
	legacyID = "1.2.840.113549.1.12.1.3"

	// Each run opens the key, so more iterations would show. maxIterations take some seconds.
	iterations    = 20_000
	maxIterations = 10_000_000
)

// pbes2 holds the parameters of RFC 8018's scheme.
type pbes2 struct {
	Derivation struct {
		ID         asn1.ObjectIdentifier
		Parameters derivation
	}
	Cipher struct {
		ID asn1.ObjectIdentifier
		IV []byte
	}
}

type derivation struct {
	Salt       []byte
	Iterations int
	KeyLength  int                      `asn1:"optional"`
	Hash       pkix.AlgorithmIdentifier `asn1:"optional"`
}

func newDerivation() derivation { return derivation{Salt: random(16), Iterations: iterations} }

func random(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.Read(data) // it never fails
	return data
}

const hmacSHA256ID = "1.2.840.113549.2.9"

// hashOf takes the identifier of a hash or of its HMAC, and returns zero for an unknown one.
func hashOf(id asn1.ObjectIdentifier) crypto.Hash {
	switch id.String() {
	case "", sha1ID, "1.2.840.113549.2.7":
		return crypto.SHA1
	case sha256ID, hmacSHA256ID:
		return crypto.SHA256
	case "2.16.840.1.101.3.4.2.2", "1.2.840.113549.2.10":
		return crypto.SHA384
	case "2.16.840.1.101.3.4.2.3", "1.2.840.113549.2.11":
		return crypto.SHA512
	}
	return 0
}

// Cipher encrypts a key.
type Cipher struct {
	name, id           string
	keySize, blockSize int
	start              func(key []byte) (cipher.Block, error)
}

func ciphers() []Cipher {
	return []Cipher{
		{"aes_256_cbc", "2.16.840.1.101.3.4.1.42", 32, aes.BlockSize, aes.NewCipher},
		{"aes_192_cbc", "2.16.840.1.101.3.4.1.22", 24, aes.BlockSize, aes.NewCipher},
		{"aes_128_cbc", "2.16.840.1.101.3.4.1.2", 16, aes.BlockSize, aes.NewCipher},
		{"des_ede3_cbc", "1.2.840.113549.3.7", 24, des.BlockSize, des.NewTripleDESCipher},
	}
}

func (c *Cipher) DecodeArg(given value.Value) error {
	at := slices.IndexFunc(ciphers(), func(known Cipher) bool { return known.name == value.Text(given) })
	if at < 0 {
		return fmt.Errorf("%s is %w", value.Text(given), args.ErrUnsupported)
	}
	*c = ciphers()[at]
	return nil
}

// scheme returns a new use of the cipher, with a salt of its own.
func (c Cipher) scheme() pkix.AlgorithmIdentifier {
	var parameters pbes2
	parameters.Derivation.ID = oid(pbkdf2ID)
	parameters.Derivation.Parameters = newDerivation()
	parameters.Derivation.Parameters.Hash = withNull(hmacSHA256ID)
	parameters.Cipher.ID = oid(c.id)
	parameters.Cipher.IV = random(c.blockSize)
	return pkix.AlgorithmIdentifier{Algorithm: oid(pbes2ID), Parameters: raw(parameters)}
}

func legacyScheme() pkix.AlgorithmIdentifier {
	return pkix.AlgorithmIdentifier{Algorithm: oid(legacyID), Parameters: raw(newDerivation())}
}

func withNull(id string) pkix.AlgorithmIdentifier {
	return pkix.AlgorithmIdentifier{Algorithm: oid(id), Parameters: asn1.NullRawValue}
}

var errScheme = fmt.Errorf("this kind of encryption is %w", args.ErrUnsupported)

// startScheme returns the cipher and its initial vector.
func startScheme(scheme pkix.AlgorithmIdentifier, passphrase string) (cipher.Block, []byte, error) {
	if scheme.Algorithm.String() == legacyID {
		return startLegacy(scheme.Parameters.FullBytes, passphrase)
	}
	parameters, err := fromDER[pbes2](scheme.Parameters.FullBytes)
	derived := parameters.Derivation.Parameters
	hash := hashOf(derived.Hash.Algorithm)
	at := slices.IndexFunc(ciphers(), func(known Cipher) bool {
		return known.id == parameters.Cipher.ID.String() && known.blockSize == len(parameters.Cipher.IV)
	})
	isKnown := parameters.Derivation.ID.String() == pbkdf2ID && hash != 0 && at >= 0
	if err != nil || !isKnown || derived.Iterations > maxIterations {
		return nil, nil, errScheme
	}
	key, err := pbkdf2.Key(hash.New, passphrase, derived.Salt, derived.Iterations, ciphers()[at].keySize)
	if err != nil {
		return nil, nil, err
	}
	block, err := ciphers()[at].start(key)
	return block, parameters.Cipher.IV, err
}

func startLegacy(parameters []byte, passphrase string) (cipher.Block, []byte, error) {
	derived, err := fromDER[derivation](parameters)
	if err != nil || derived.Iterations > maxIterations {
		return nil, nil, errScheme
	}
	password := passwordOf(passphrase)
	block, err := des.NewTripleDESCipher(derived.pkcs12Key(crypto.SHA1, password, forCipher, 24))
	return block, derived.pkcs12Key(crypto.SHA1, password, forVector, des.BlockSize), err
}

// seal returns the DER of a sealed.
func seal(scheme pkix.AlgorithmIdentifier, plain []byte, passphrase string) ([]byte, error) {
	block, vector, err := startScheme(scheme, passphrase)
	if err != nil {
		return nil, err
	}
	padding := block.BlockSize() - len(plain)%block.BlockSize()
	data := slices.Concat(plain, bytes.Repeat([]byte{byte(padding)}, padding))
	cipher.NewCBCEncrypter(block, vector).CryptBlocks(data, data)
	return asn1.Marshal(sealed{scheme, data})
}

func unseal(der []byte, passphrase string) ([]byte, error) {
	box, err := fromDER[sealed](der)
	if err != nil {
		return nil, errScheme
	}
	return box.open(passphrase)
}

func (s sealed) open(passphrase string) ([]byte, error) {
	block, vector, err := startScheme(s.Scheme, passphrase)
	if err != nil {
		return nil, err
	}
	if len(s.Data) == 0 || len(s.Data)%block.BlockSize() != 0 {
		return nil, errScheme
	}
	plain := make([]byte, len(s.Data))
	cipher.NewCBCDecrypter(block, vector).CryptBlocks(plain, s.Data)
	padding := plain[len(plain)-1]
	plain, padded := bytes.CutSuffix(plain, bytes.Repeat([]byte{padding}, int(padding)))
	if !padded || !isDER(plain) {
		return nil, ErrPassphrase
	}
	return plain, nil
}
