package repo

import (
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
)

// key is an OpenPGP public key with the packets that belong to it.
type key struct {
	// fingerprint is in upper-case hex. Only version 4 keys have one here.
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

// splitKeys starts a key at each public-key packet. The formats are those of RFC 4880, 4.2 and 12.2.
func splitKeys(data string) (keys keyring, err error) {
	const publicKeyTag = 6
	for start, offset := 0, 0; offset < len(data); {
		tag, header, size := packetHeader(data[offset:])
		if header == 0 || int64(header)+size > int64(len(data)-offset) || tag != publicKeyTag && len(keys) == 0 {
			return nil, errNotAKey
		}
		body := data[offset+header:][:size]
		if tag == publicKeyTag {
			start, keys = offset, append(keys, key{})
			if strings.HasPrefix(body, "\x04") {
				keys[len(keys)-1].fingerprint = fmt.Sprintf("%X", sha1.Sum(append(binary.BigEndian.AppendUint16([]byte{0x99}, uint16(size)), body...)))
			}
		}
		offset += header + len(body)
		keys[len(keys)-1].packets = data[start:offset]
	}
	return keys, nil
}

// packetHeader returns a packet's tag, and the sizes of its header and body. A header of 0 marks what no key holds.
func packetHeader(data string) (tag byte, header int, size int64) {
	var b [6]byte
	copy(b[:], data)
	number := func(digits []byte) (n int64) {
		for _, digit := range digits {
			n = n<<8 | int64(digit)
		}
		return n
	}
	switch tag = b[0] & 0x3f; {
	case b[0] < 0x80:
	case b[0] < 0xc0 && b[0]&3 < 3:
		width := 1 << (b[0] & 3)
		return tag >> 2, 1 + width, number(b[1 : 1+width])
	case b[0] < 0xc0:
	case b[1] < 192:
		return tag, 2, int64(b[1])
	case b[1] < 224:
		return tag, 3, number(b[1:3]) - 192<<8 + 192
	case b[1] == 255:
		return tag, 6, number(b[2:])
	}
	return 0, 0, 0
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
