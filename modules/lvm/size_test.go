package lvm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func TestSizes(t *testing.T) {
	for text, bytes := range map[string]Size{
		"4": 4 << 20, "2048s": 1 << 20, "1.5g": 3 << 29, "1GB": 1 << 30, "2 TiB": 2 << 40,
	} {
		var size Size
		require.NoError(t, size.DecodeArg(value.Str(text)))
		assert.Equal(t, bytes, size, text)
	}
	for _, text := range []string{"+1G", "-1G", "G", "1X", "1e9", "0G", "99999P"} {
		assert.Error(t, new(Size).DecodeArg(value.Str(text)), text)
	}
}

func FuzzAVolumeIsNeverSmallerThanAsked(f *testing.F) {
	f.Add("10.1M", "100%FREE")
	f.Fuzz(func(t *testing.T, size, extents string) {
		var asked Extent
		if asked.Size.DecodeArg(value.Str(size)) == nil && asked.Extents.DecodeArg(value.Str(extents)) == nil {
			assert.GreaterOrEqual(t, asked.bytes(VG{}, 3), int64(asked.Size))
		}
	})
}
