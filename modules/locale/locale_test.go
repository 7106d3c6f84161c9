package locale

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// smallArchive has one name in use, and one that was deleted.
func smallArchive() []byte {
	archive, _ := binary.Append(nil, binary.NativeEndian, []uint32{0xde020109, 0, 28, 1, 2, 52, 16, 0, 52, 1, 0, 63, 0})
	return append(archive, "en_US.utf8\x00gone\x00"...)
}

func TestArchivedNames(t *testing.T) {
	names, err := archivedNames(bytes.NewReader(smallArchive()))
	require.NoError(t, err)
	assert.Equal(t, []string{parseName("en_us.UTF-8 UTF-8").normal()}, names)
	_, err = archivedNames(bytes.NewReader(smallArchive()[:40]))
	assert.Error(t, err)
}

func FuzzArchivedNames(f *testing.F) {
	f.Add(smallArchive())
	f.Fuzz(func(t *testing.T, archive []byte) {
		names, _ := archivedNames(bytes.NewReader(archive))
		for _, name := range names {
			assert.Contains(t, string(archive), name)
		}
	})
}
