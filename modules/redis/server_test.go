package redis

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func FuzzReply(f *testing.F) {
	f.Add("a,\"b\"\\\n\xff")
	f.Add(`"x",NULL,,-1,"`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parseReply(text)
		parsed, err := parseReply(quote(text) + ",NULL,-1")
		require.NoError(t, err)
		assert.Equal(t, reply{value.Str(text), value.None, value.Int(-1)}, parsed)
	})
}
