package pgp

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// Select returns the packets of those public keys in data, armoured or binary, whose fingerprint is wanted.
// gpg imports all of a file or nothing.
func Select(data []byte, wanted func(fingerprint string) bool) ([]byte, error) {
	const secretKey, publicKey = 5, 6
	packets, err := dearmor(data)
	if err != nil {
		return nil, err
	}
	var selected bytes.Buffer
	reader := packet.NewOpaqueReader(bytes.NewReader(packets))
	for keep := false; ; {
		next, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return selected.Bytes(), nil
		}
		if err != nil {
			return nil, err
		}
		if next.Tag == secretKey || next.Tag == publicKey {
			parsed, _ := next.Parse() // a key of an unknown kind is not selected
			key, isPublic := parsed.(*packet.PublicKey)
			keep = isPublic && wanted(fmt.Sprintf("%X", key.Fingerprint))
		}
		if !keep {
			continue
		}
		if err := next.Serialize(&selected); err != nil {
			return nil, err
		}
	}
}
