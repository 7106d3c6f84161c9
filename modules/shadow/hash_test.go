package shadow

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The hashes are those of the C library's crypt(3).
func TestAMatchingHashIsKept(t *testing.T) {
	for _, known := range []string{
		"$1$salt$ez2vlPGdaLYkJam5pWs/Y1",
		"$5$salt$kpa26zwgX83BPSR8d7w93OIXbFt/d3UOTZaAu5vsTM6",
		"$6$salt$egUxKNxDs8kPfh8iPMNcosMhb2eWah6d3R44JDm5Rj/j/XWR5E33QPd0YmHXoDHOIDR6kL5D3JcQcz0O8FHE00",
		"$6$rounds=1000$salt$HNxBeBnDfSfUrTj6KiLnmd7tGCvHEmcExh8kl/S0cZ5WrCciNZgfhbpkeFQ4JfkHX.8vPq45lY0iINnCx1Lkm.",
	} {
		kept, err := Hash("secret", "!"+known)
		require.NoError(t, err)
		assert.Equal(t, known, kept)
		other, err := Hash("other", known)
		require.NoError(t, err)
		assert.Regexp(t, `^\$6\$\w{16}\$.{86}$`, other)
	}
}
