package repo

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// key is an OpenPGP public key with the packets that belong to it.
type key struct {
	// fingerprint is in upper-case hex. It is empty for an unknown kind of key.
	fingerprint string
	packets     string
}

type keyring []key

var errNotAKey = errors.New("not an OpenPGP public key")

// parseKeyring reads binary or armored keys.
func parseKeyring(data string) (keyring, error) {
	const begin = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
	if !strings.Contains(data, begin) {
		return splitKeys(data)
	}
	var packets strings.Builder
	for _, text := range strings.Split(data, begin)[1:] {
		block, err := armor.Decode(strings.NewReader(begin + text))
		if err == nil {
			_, err = io.Copy(&packets, block.Body)
		}
		if err != nil {
			return nil, errNotAKey
		}
	}
	return splitKeys(packets.String())
}

// splitKeys starts a key at each public-key packet. It keeps the bytes as they are, also of kinds of key
// that the library cannot read and apt may.
func splitKeys(data string) (keyring, error) {
	const publicKeyTag = 6
	var keys keyring
	rest := strings.NewReader(data)
	packets := packet.NewOpaqueReader(rest)
	for start := 0; rest.Len() > 0; {
		offset := len(data) - rest.Len()
		next, err := packets.Next()
		if err != nil || next.Tag != publicKeyTag && len(keys) == 0 {
			return nil, errNotAKey
		}
		if next.Tag == publicKeyTag {
			start = offset
			keys = append(keys, key{fingerprint: fingerprintOf(next)})
		}
		keys[len(keys)-1].packets = data[start : len(data)-rest.Len()]
	}
	return keys, nil
}

func fingerprintOf(opaque *packet.OpaquePacket) string {
	parsed, _ := opaque.Parse() // one that it cannot read stays opaque
	if public, ok := parsed.(*packet.PublicKey); ok {
		return fmt.Sprintf("%X", public.Fingerprint)
	}
	return ""
}

// named returns the keys whose fingerprints end in id.
func (k keyring) named(id KeyID) keyring {
	return slices.DeleteFunc(slices.Clone(k), func(one key) bool { return !id.names(one) })
}

// encode returns the keyring as a file of the given name has to hold it: apt reads .asc as armored, and all else as binary.
func (k keyring) encode(name string) string {
	var packets, armored strings.Builder
	for _, one := range k {
		packets.WriteString(one.packets)
	}
	if !strings.HasSuffix(name, ".asc") || len(k) == 0 {
		return packets.String()
	}
	writer, _ := armor.Encode(&armored, "PGP PUBLIC KEY BLOCK", nil) // a Builder cannot fail
	_, _ = io.WriteString(writer, packets.String())
	_ = writer.Close()
	return armored.String() + "\n"
}
