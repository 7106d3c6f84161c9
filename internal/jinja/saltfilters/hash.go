package saltfilters

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strings"

	"gosalt/internal/value"
)

func hashFilters() table {
	return table{
		"md5":           define(digestOf(md5.New), "instr", ""),
		"sha1":          define(digestOf(sha1.New), "instr", ""),
		"sha256":        define(digestOf(sha256.New), "instr", ""),
		"sha512":        define(digestOf(sha512.New), "instr", ""),
		"hmac":          define(verifyHMAC, "string shared_secret challenge_hmac", ""),
		"hmac_compute":  define(computeHMAC, "string shared_secret", ""),
		"base64_encode": define(encodeBase64, "instr", ""),
		"base64_decode": define(decodeBase64, "instr", ""),
		"uuid":          define(nameUUID, "val", ""),
	}
}

func sum(h hash.Hash, data []byte) []byte {
	h.Write(data)
	return h.Sum(nil)
}

func digestOf(newHash func() hash.Hash) body {
	return func(p *params) (value.Value, error) {
		return value.Str(hex.EncodeToString(sum(newHash(), needBytes(p, 0)))), nil
	}
}

func signature(p *params) []byte { return sum(hmac.New(sha256.New, needBytes(p, 1)), needBytes(p, 0)) }

func verifyHMAC(p *params) (value.Value, error) {
	return value.Bool(hmac.Equal(base64.StdEncoding.AppendEncode(nil, signature(p)), needBytes(p, 2))), nil
}

func computeHMAC(p *params) (value.Value, error) {
	return value.Str(hex.EncodeToString(signature(p))), nil
}

func encodeBase64(p *params) (value.Value, error) {
	return value.Str(base64.StdEncoding.EncodeToString(needBytes(p, 0))), nil
}

func decodeBase64(p *params) (value.Value, error) { return DecodeBase64(string(needBytes(p, 0))) }

// DecodeBase64 gives a Str if the content is UTF-8, and otherwise Bytes. As Python does, it skips
// what is not of the alphabet, and whatever follows the padding.
func DecodeBase64(encoded string) (value.Value, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var symbols []byte
	padding := 0
	for _, char := range []byte(encoded) {
		if strings.IndexByte(alphabet, char) >= 0 {
			symbols, padding = append(symbols, char), 0
		} else if char == '=' && len(symbols)%4 >= 2 {
			padding++
			if len(symbols)%4+padding == 4 {
				break
			}
		}
	}
	data, err := base64.RawStdEncoding.AppendDecode(nil, symbols)
	if err != nil || (len(symbols)+padding)%4 != 0 {
		return nil, errors.New("the text is not base64: it is cut short, or lacks its padding")
	}
	return textIfUTF8(value.Bytes(data)), nil
}

// nameUUID gives the version 5 UUID of a name in Salt's namespace.
func nameUUID(p *params) (value.Value, error) {
	const namespace = "\x91\x63\x3e\xbf\x1c\x86\x5e\x33\x93\x5a\x28\x06\x1f\x4b\x48\x0e"
	id := sha1.Sum(append([]byte(namespace), needBytes(p, 0)...))
	id[6], id[8] = id[6]&0x0f|0x50, id[8]&0x3f|0x80
	return value.Str(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])), nil
}
