package disk

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPartitionCanStartInKibibytes(t *testing.T) {
	assert.NoError(t, partCall{Type: "primary", Start: "1024KiB", End: "100%"}.Validate())
}

func FuzzListings(f *testing.F) {
	f.Add("Filesystem\n/dev/a 1 1 0 100% /a b\n")
	f.Add("BYT;\n/dev/a:1MB:scsi:512:512:gpt::;\n1:0B:1B:1B::a\\:b:;\n")
	f.Add("log =internal log bsize=4096,\n = sunit=0 blks\n/dev/a: LABEL=\"a\"\n0x0,,,xfs\n")
	f.Fuzz(func(t *testing.T, text string) {
		parseDF(text, []string{"a", "b", "c", "d"})
		parseTable(text, "chs")
		parseBlkid(text)
		assert.NotContains(t, parseSignatures(text), "")
		_, err := geometry(text, nil)
		require.NoError(t, err)
	})
}
