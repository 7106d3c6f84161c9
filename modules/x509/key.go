package x509

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/cloudflare/circl/sign/ed448"

	"gosalt/internal/args"
	"gosalt/internal/host"
)

const (
	ed25519ID = "1.3.101.112"
	ed448ID   = "1.3.101.113"
)

// Kind is an algorithm and, where it has a choice, the size of a key.
type Kind struct {
	Algorithm string `salt:"algo" doc:"The kind of key: rsa, the default, ec, ed25519 or ed448."`
	Size      int    `salt:"keysize|bits" doc:"The size: for rsa 2048 by default, and for ec 256, 384 or 521."`
}

// Complete fills in the defaults, and refuses what cannot be generated.
func (k Kind) Complete() (Kind, error) {
	k.Algorithm = cmp.Or(k.Algorithm, "rsa")
	switch k.Algorithm {
	case "rsa":
		k.Size = cmp.Or(k.Size, 2048)
		if k.Size < 1024 || k.Size > 16384 {
			return k, errors.New("an rsa key has from 1024 to 16384 bits")
		}
	case "ec":
		k.Size = cmp.Or(k.Size, 256)
		if curveOf(k.Size) == nil {
			return k, errors.New("an ec key has 256, 384 or 521 bits")
		}
	case "ed25519", "ed448":
		k.Size = 0
	default:
		return k, fmt.Errorf("algo must be rsa, ec, ed25519 or ed448, not %s", k.Algorithm)
	}
	return k, nil
}

func (k Kind) String() string {
	if k.Size == 0 {
		return k.Algorithm
	}
	return fmt.Sprint(k.Algorithm, "-", k.Size)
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

// Generate makes a key of a complete kind. A simulated machine gets a stand-in, the same for the same occasion.
func (k Kind) Generate(view host.View, occasion string) (PrivateKey, error) {
	if simulated(view) {
		return standIn(k, occasion), nil
	}
	var signer crypto.Signer
	var err error
	switch k.Algorithm {
	case "rsa":
		signer, err = rsa.GenerateKey(rand.Reader, k.Size)
	case "ec":
		signer, err = ecdsa.GenerateKey(curveOf(k.Size), rand.Reader)
	case "ed25519":
		_, signer, err = ed25519.GenerateKey(rand.Reader)
	default:
		_, signer, err = ed448.GenerateKey(rand.Reader)
	}
	if err != nil {
		return PrivateKey{}, err
	}
	return keyOf(signer), nil
}

// PublicKey is the DER of a SubjectPublicKeyInfo, so that equal keys are equal values.
type PublicKey string

type publicKeyInfo struct {
	Algorithm pkix.AlgorithmIdentifier
	Key       asn1.BitString
}

func publicKeyOf(key crypto.PublicKey) PublicKey {
	if point, ok := key.(ed448.PublicKey); ok { // crypto/x509 lacks Ed448
		bits := asn1.BitString{Bytes: point, BitLength: 8 * len(point)}
		return PublicKey(fixedDER(publicKeyInfo{pkix.AlgorithmIdentifier{Algorithm: oid(ed448ID)}, bits}))
	}
	der, _ := x509.MarshalPKIXPublicKey(key) // it takes every kind that it parses
	return PublicKey(der)
}

// parse returns nil for an unknown algorithm.
func (k PublicKey) parse() crypto.PublicKey {
	info, _ := fromDER[publicKeyInfo]([]byte(k))
	if info.Algorithm.Algorithm.String() == ed448ID {
		return ed448.PublicKey(info.Key.Bytes)
	}
	key, err := x509.ParsePKIXPublicKey([]byte(k))
	if err != nil {
		return nil
	}
	return key
}

func (k PublicKey) kind() Kind {
	switch key := k.parse().(type) {
	case *rsa.PublicKey:
		return Kind{"rsa", key.N.BitLen()}
	case *ecdsa.PublicKey:
		return Kind{"ec", key.Params().BitSize}
	case ed25519.PublicKey:
		return Kind{Algorithm: "ed25519"}
	case ed448.PublicKey:
		return Kind{Algorithm: "ed448"}
	}
	return Kind{}
}

// id follows RFC 5280, as OpenSSL does, so that an authority keeps its identifier when it is renewed.
func (k PublicKey) id() []byte {
	info, _ := fromDER[publicKeyInfo]([]byte(k))
	sum := sha1.Sum(info.Key.Bytes)
	return sum[:]
}

// Fingerprint is how the journal knows a key.
func (k PublicKey) Fingerprint() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(k))) }

func (k PublicKey) pem() string { return EncodePEM(&pem.Block{Type: publicBlock, Bytes: []byte(k)}) }

// PrivateKey can sign. The zero PrivateKey is none.
type PrivateKey struct {
	Public PublicKey
	// Kind is, for a stand-in, the one that it stands for.
	Kind Kind
	// Encrypted says that reading it took a passphrase.
	Encrypted bool

	signer crypto.Signer
}

func keyOf(signer crypto.Signer) PrivateKey {
	public := publicKeyOf(signer.Public())
	return PrivateKey{Public: public, Kind: public.kind(), signer: signer}
}

type privateKeyInfo struct {
	Version   int
	Algorithm pkix.AlgorithmIdentifier
	Key       []byte
}

// der returns the key as PKCS #8.
func (k PrivateKey) der() []byte {
	if key, ok := k.signer.(ed448.PrivateKey); ok {
		algorithm := pkix.AlgorithmIdentifier{Algorithm: oid(ed448ID)}
		return fixedDER(privateKeyInfo{Algorithm: algorithm, Key: fixedDER(key.Seed())})
	}
	der, _ := x509.MarshalPKCS8PrivateKey(k.signer) // it takes every kind that it parses
	return der
}

// ErrPassphrase is the fault of a passphrase that is wrong or missing.
var ErrPassphrase = errors.New("the passphrase does not open the private key")

// ParseKey reads a block that holds a private key.
func ParseKey(view host.View, block *pem.Block, passphrase string) (PrivateKey, error) {
	plain, err := decrypt(block, passphrase)
	if err != nil {
		return PrivateKey{}, err
	}
	signer, err := parseSigner(plain)
	if err != nil && plain != block {
		return PrivateKey{}, ErrPassphrase
	}
	if err != nil {
		return PrivateKey{}, err
	}
	key := keyOf(signer)
	key.Encrypted = plain != block
	if simulated(view) {
		key.Kind = cmp.Or(standsFor(signer), key.Kind)
	}
	return key, nil
}

// decrypt returns the block itself if that is not encrypted.
func decrypt(block *pem.Block, passphrase string) (*pem.Block, error) {
	if block.Type == sealedBlock {
		der, err := unseal(block.Bytes, passphrase)
		if err != nil {
			return nil, err
		}
		return &pem.Block{Type: keyBlock, Bytes: der}, nil
	}
	if block.Headers["DEK-Info"] == "" {
		return block, nil
	}
	der, err := x509.DecryptPEMBlock(block, []byte(passphrase)) //nolint:staticcheck // Salt's first module wrote these
	if err != nil {
		return nil, ErrPassphrase
	}
	return &pem.Block{Type: block.Type, Bytes: der}, nil
}

func parseSigner(block *pem.Block) (crypto.Signer, error) {
	switch block.Type {
	case "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(block.Bytes)
	case "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(block.Bytes)
	case keyBlock:
		return parsePKCS8(block.Bytes)
	}
	return nil, fmt.Errorf("a key of the form %s is %w", block.Type, args.ErrUnsupported)
}

func parsePKCS8(der []byte) (crypto.Signer, error) {
	info, _ := fromDER[privateKeyInfo](der)
	seed, _ := fromDER[[]byte](info.Key)
	if info.Algorithm.Algorithm.String() == ed448ID && len(seed) == ed448.SeedSize {
		return ed448.NewKeyFromSeed(seed), nil
	}
	key, err := x509.ParsePKCS8PrivateKey(der)
	if err != nil {
		return nil, err
	}
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil, errors.New("the private key is not one that can sign")
	}
	return signer, nil
}
