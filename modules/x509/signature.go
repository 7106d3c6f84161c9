package x509

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	_ "crypto/sha3" // for crypto.Hash
	_ "crypto/sha512"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"slices"
	"strings"

	"github.com/cloudflare/circl/sign/ed448"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// crypto/x509 signs neither with Ed448 nor with all of Salt's digests, and adds extensions of its own choice.
// So it only parses here.

// Digest is the hash of a signature.
type Digest string

// scheme is a digest with the identifiers of its signatures.
type scheme struct {
	digest  Digest
	hash    crypto.Hash
	rsa, ec string
}

func schemes() []scheme {
	const pkcs1, ansi, nist = "1.2.840.113549.1.1.", "1.2.840.10045.4.", "2.16.840.1.101.3.4.3."
	return []scheme{
		{"sha1", crypto.SHA1, pkcs1 + "5", ansi + "1"},
		{"sha224", crypto.SHA224, pkcs1 + "14", ansi + "3.1"},
		{"sha256", crypto.SHA256, pkcs1 + "11", ansi + "3.2"},
		{"sha384", crypto.SHA384, pkcs1 + "12", ansi + "3.3"},
		{"sha512", crypto.SHA512, pkcs1 + "13", ansi + "3.4"},
		{"sha512_224", crypto.SHA512_224, pkcs1 + "15", ""},
		{"sha512_256", crypto.SHA512_256, pkcs1 + "16", ""},
		{"sha3_224", crypto.SHA3_224, nist + "13", nist + "9"},
		{"sha3_256", crypto.SHA3_256, nist + "14", nist + "10"},
		{"sha3_384", crypto.SHA3_384, nist + "15", nist + "11"},
		{"sha3_512", crypto.SHA3_512, nist + "16", nist + "12"},
	}
}

const pssID = "1.2.840.113549.1.1.10"

// findScheme returns the zero scheme if none matches.
func findScheme(matches func(scheme) bool) scheme {
	all := schemes()
	if at := slices.IndexFunc(all, matches); at >= 0 {
		return all[at]
	}
	return scheme{}
}

func (d Digest) scheme() scheme { return findScheme(func(s scheme) bool { return s.digest == d }) }

func (d *Digest) DecodeArg(given value.Value) error {
	*d = Digest(strings.ToLower(value.Text(given)))
	if d.scheme().hash == 0 {
		return args.Mismatch("a digest such as sha256, sha512 or sha3_256", given)
	}
	return nil
}

func sum(hash crypto.Hash, data []byte) []byte {
	state := hash.New()
	state.Write(data)
	return state.Sum(nil)
}

// signed is the outside of a certificate, a request or a revocation list.
type signed struct {
	Body      asn1.RawValue
	Algorithm pkix.AlgorithmIdentifier
	Signature asn1.BitString
}

// envelope takes what has been parsed before.
func envelope(der []byte) signed {
	outside, _ := fromDER[signed](der)
	return outside
}

func (s signed) scheme() scheme {
	id := s.Algorithm.Algorithm.String()
	return findScheme(func(known scheme) bool { return id != "" && (known.rsa == id || known.ec == id) })
}

// hasDigest is true for the algorithms that have no choice of one, or that do not name it.
func (s signed) hasDigest(digest Digest) bool {
	id := s.Algorithm.Algorithm.String()
	return id == ed25519ID || id == ed448ID || id == pssID || s.scheme().digest == digest
}

// algorithmName is the one that OpenSSL prints.
func (s signed) algorithmName() string {
	id := s.Algorithm.Algorithm
	switch used := s.scheme(); id.String() {
	case used.rsa:
		return string(used.digest) + "WithRSAEncryption"
	case used.ec:
		return "ecdsa-with-" + strings.ToUpper(string(used.digest))
	}
	return glossary{"ed25519": ed25519ID, "ed448": ed448ID, "RSASSA-PSS": pssID}.nameOf(id)
}

// isBy reports whether the signature is that of a key.
func (s signed) isBy(signer PublicKey) bool {
	body := s.Body.FullBytes
	signature := s.Signature.RightAlign()
	hash := s.scheme().hash
	switch key := signer.parse().(type) {
	case *rsa.PublicKey:
		if s.Algorithm.Algorithm.String() == pssID {
			fits := func(try scheme) bool { return rsa.VerifyPSS(key, try.hash, sum(try.hash, body), signature, nil) == nil }
			return slices.ContainsFunc(schemes(), fits)
		}
		return hash != 0 && rsa.VerifyPKCS1v15(key, hash, sum(hash, body), signature) == nil
	case *ecdsa.PublicKey:
		return hash != 0 && ecdsa.VerifyASN1(key, sum(hash, body), signature)
	case ed25519.PublicKey:
		return ed25519.Verify(key, body, signature)
	case ed448.PublicKey:
		return ed448.Verify(key, body, signature, "")
	}
	return false
}

// signing is a key with its way to sign.
type signing struct {
	key       PrivateKey
	algorithm pkix.AlgorithmIdentifier
	// hash is zero where the key takes the whole message.
	hash crypto.Hash
}

func (k PrivateKey) with(digest Digest) (signing, error) {
	chosen := digest.scheme()
	if k.Kind.Algorithm == "ec" && chosen.ec == "" {
		return signing{}, fmt.Errorf("an ec key cannot sign with the digest %s", digest)
	}
	switch k.signer.(type) {
	case *rsa.PrivateKey:
		return signing{k, withNull(chosen.rsa), chosen.hash}, nil
	case *ecdsa.PrivateKey:
		return signing{k, pkix.AlgorithmIdentifier{Algorithm: oid(chosen.ec)}, chosen.hash}, nil
	case ed448.PrivateKey:
		return signing{key: k, algorithm: pkix.AlgorithmIdentifier{Algorithm: oid(ed448ID)}}, nil
	}
	return signing{key: k, algorithm: pkix.AlgorithmIdentifier{Algorithm: oid(ed25519ID)}}, nil
}

// sign returns the DER of a body with its signature.
func (s signing) sign(body any) ([]byte, error) {
	der, err := asn1.Marshal(body)
	if err != nil {
		return nil, err
	}
	message := der
	if s.hash != 0 {
		message = sum(s.hash, der)
	}
	signature, err := s.key.signer.Sign(rand.Reader, message, s.hash)
	if err != nil {
		return nil, err
	}
	bits := asn1.BitString{Bytes: signature, BitLength: 8 * len(signature)}
	return asn1.Marshal(signed{asn1.RawValue{FullBytes: der}, s.algorithm, bits})
}
