package x509

import (
	"bytes"
	"crypto"
	"crypto/hmac"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"slices"
	"unicode/utf16"
)

// The structures and numbers are those of RFC 7292.

type pfx struct {
	Version int
	Content contentInfo
	MAC     macData `asn1:"optional"`
}

type macData struct {
	Digest struct {
		Algorithm pkix.AlgorithmIdentifier
		Value     []byte
	}
	Salt       []byte
	Iterations int `asn1:"optional,default:1"`
}

type safeBag struct {
	ID         asn1.ObjectIdentifier
	Value      asn1.RawValue
	Attributes []attribute `asn1:"optional,set"`
}

type attribute struct {
	ID     asn1.ObjectIdentifier
	Values []asn1.RawValue `asn1:"set"`
}

type certificateBag struct {
	ID  asn1.ObjectIdentifier
	DER []byte `asn1:"explicit,tag:0"`
}

type encryptedData struct {
	Version int
	Content struct {
		Type   asn1.ObjectIdentifier
		Scheme pkix.AlgorithmIdentifier
		Data   []byte `asn1:"tag:0"`
	}
}

const (
	keyBagID         = "1.2.840.113549.1.12.10.1.1"
	sealedBagID      = "1.2.840.113549.1.12.10.1.2"
	certificateBagID = "1.2.840.113549.1.12.10.1.3"
	friendlyNameID   = "1.2.840.113549.1.9.20"
	localKeyID       = "1.2.840.113549.1.9.21"
	x509TypeID       = "1.2.840.113549.1.9.22.1"
	sha1ID           = "1.3.14.3.2.26"
	sha256ID         = "2.16.840.1.101.3.4.2.1"
)

// What a derived key is for.
const (
	forCipher byte = iota + 1
	forVector
	forMAC
)

func wideText(text string) (wide []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = binary.BigEndian.AppendUint16(wide, unit)
	}
	return wide
}

func passwordOf(passphrase string) []byte { return wideText(passphrase + "\x00") }

// pkcs12Key is the derivation of appendix B.2.
func (d derivation) pkcs12Key(hash crypto.Hash, password []byte, purpose byte, size int) []byte {
	state := hash.New()
	width := state.BlockSize()
	fill := func(part []byte) []byte {
		length := (len(part) + width - 1) / width * width
		return bytes.Repeat(part, width)[:length]
	}
	input := slices.Concat(fill(d.Salt), fill(password))
	var key []byte
	for len(key) < size {
		part := slices.Concat(fill([]byte{purpose}), input)
		for range max(d.Iterations, 1) {
			state.Reset()
			state.Write(part)
			part = state.Sum(part[:0])
		}
		key = append(key, part...)
		addend := fill(part)
		for block := range slices.Chunk(input, width) {
			carry := 1
			for i := width - 1; i >= 0; i-- {
				carry += int(block[i]) + int(addend[i])
				block[i] = byte(carry)
				carry >>= 8
			}
		}
	}
	return key[:size]
}

func (m macData) sum(content, password []byte) []byte {
	hash := hashOf(m.Digest.Algorithm.Algorithm)
	derived := derivation{Salt: m.Salt, Iterations: m.Iterations}
	mac := hmac.New(hash.New, derived.pkcs12Key(hash, password, forMAC, hash.Size()))
	mac.Write(content)
	return mac.Sum(nil)
}

// container is what goes into a PKCS #12 file. Only the key is encrypted, since certificates are public.
type container struct {
	key                      PrivateKey
	certificates             []*Certificate
	passphrase, friendlyName string
	// legacy chooses the algorithms that old readers know.
	legacy bool
}

func (c container) encode() ([]byte, error) {
	// The key and its certificate find each other by these.
	labels := []attribute{{oid(localKeyID), []asn1.RawValue{raw(c.key.Public.id())}}}
	if c.friendlyName != "" {
		name := asn1.RawValue{Tag: asn1.TagBMPString, Bytes: wideText(c.friendlyName)}
		labels = append(labels, attribute{oid(friendlyNameID), []asn1.RawValue{name}})
	}
	scheme := ciphers()[0].scheme()
	mac := macData{Salt: random(16), Iterations: 2048}
	mac.Digest.Algorithm = withNull(sha256ID)
	if c.legacy {
		scheme = legacyScheme()
		mac.Digest.Algorithm = withNull(sha1ID)
	}
	key := safeBag{oid(keyBagID), tagged(0, c.key.der()), labels}
	if c.passphrase != "" {
		der, err := seal(scheme, c.key.der(), c.passphrase)
		if err != nil {
			return nil, err
		}
		key = safeBag{oid(sealedBagID), tagged(0, der), labels}
	}
	var safes []contentInfo
	var bags []safeBag
	for _, certificate := range c.certificates {
		bag := tagged(0, fixedDER(certificateBag{oid(x509TypeID), certificate.Raw}))
		bags = append(bags, safeBag{ID: oid(certificateBagID), Value: bag})
	}
	if bags != nil {
		bags[0].Attributes = labels
		safes = append(safes, contentOf(dataID, fixedDER(bags)))
	}
	content := fixedDER(append(safes, contentOf(dataID, fixedDER([]safeBag{key}))))
	mac.Digest.Value = mac.sum(content, passwordOf(c.passphrase))
	return asn1.Marshal(pfx{3, contentOf(dataID, content), mac})
}

var errContainer = errors.New("the PKCS #12 data is damaged")

// open returns the keys, decrypted, and the certificates. It also opens a file that has no passphrase.
func (p pfx) open(passphrase string) (Bundle, error) {
	content, _ := fromDER[[]byte](p.Content.Content.Bytes)
	safes, err := fromDER[[]contentInfo](content)
	if err != nil {
		return Bundle{}, errContainer
	}
	if hashOf(p.MAC.Digest.Algorithm.Algorithm) == 0 || p.MAC.Iterations > maxIterations {
		return Bundle{}, errScheme
	}
	fits := func(password []byte) bool { return hmac.Equal(p.MAC.sum(content, password), p.MAC.Digest.Value) }
	switch {
	case p.MAC.Salt == nil || fits(passwordOf(passphrase)):
	case fits(passwordOf("")) || fits(nil): // writers differ on what no passphrase is
		passphrase = ""
	default:
		return Bundle{}, ErrPassphrase
	}
	bundle := Bundle{Encoding: PKCS12}
	for _, safe := range safes {
		bags, err := safe.bags(passphrase)
		if err != nil {
			return Bundle{}, err
		}
		for _, bag := range bags {
			if err := bag.addTo(&bundle, passphrase); err != nil {
				return Bundle{}, err
			}
		}
	}
	return bundle, nil
}

func (c contentInfo) bags(passphrase string) ([]safeBag, error) {
	der, _ := fromDER[[]byte](c.Content.Bytes)
	if c.Type.String() == encryptedDataID {
		encrypted, err := fromDER[encryptedData](c.Content.Bytes)
		if err != nil {
			return nil, errContainer
		}
		der, err = sealed{encrypted.Content.Scheme, encrypted.Content.Data}.open(passphrase)
		if err != nil {
			return nil, err
		}
	}
	bags, err := fromDER[[]safeBag](der)
	if err != nil {
		return nil, errContainer
	}
	return bags, nil
}

func (b safeBag) addTo(bundle *Bundle, passphrase string) error {
	block := &pem.Block{Type: keyBlock, Bytes: b.Value.Bytes}
	switch b.ID.String() {
	case keyBagID:
	case sealedBagID:
		der, err := unseal(b.Value.Bytes, passphrase)
		if err != nil {
			return err
		}
		block.Bytes = der
		bundle.encrypted = passphrase != ""
	case certificateBagID:
		inside, err := fromDER[certificateBag](b.Value.Bytes)
		if err != nil {
			return errContainer
		}
		block = &pem.Block{Type: certificateBlock, Bytes: inside.DER}
	default:
		return nil
	}
	for _, label := range b.Attributes {
		if label.ID.String() == friendlyNameID && len(label.Values) > 0 && bundle.friendlyName == "" {
			bundle.friendlyName = narrowText(label.Values[0].Bytes)
		}
	}
	bundle.Blocks = append(bundle.Blocks, block)
	return nil
}

func narrowText(wide []byte) string {
	units := make([]uint16, len(wide)/2)
	for i := range units {
		units[i] = binary.BigEndian.Uint16(wide[2*i:])
	}
	return string(utf16.Decode(units))
}
