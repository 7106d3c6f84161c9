package file

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func TestByteSize(t *testing.T) {
	for text, want := range map[value.Str]ByteSize{"12": 12, "12b": 12, "1K": 1024, "1 KiB": 1024, "1kb": 1000, "1.5M": 1572864} {
		var got ByteSize
		require.NoError(t, got.DecodeArg(text))
		assert.Equal(t, want, got, text)
	}
	for _, text := range []value.Str{"", "k", "-1", "1kk", "1ib", "1bb", "nan", "100e"} {
		assert.Error(t, new(ByteSize).DecodeArg(text), text)
	}
}
