package pgp

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/stretchr/testify/require"
)

func FuzzSelect(f *testing.F) {
	var keys bytes.Buffer
	var last string
	for _, name := range []string{"ann", "bob"} {
		entity, err := openpgp.NewEntity(name, "", "", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
		require.NoError(f, err)
		require.NoError(f, entity.Serialize(&keys))
		last = fmt.Sprintf("%X", entity.PrimaryKey.Fingerprint)
	}
	f.Add(keys.Bytes())
	isLast := func(fingerprint string) bool { return fingerprint == last }
	f.Fuzz(func(t *testing.T, data []byte) {
		once, err := Select(data, isLast)
		if err != nil {
			return
		}
		twice, err := Select(once, isLast)
		require.NoError(t, err)
		require.Equal(t, once, twice)
	})
}
