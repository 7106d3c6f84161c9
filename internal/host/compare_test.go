package host

import (
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// file is content that is not recognised as being in memory, and that may have shrunk since it told its size.
type file struct {
	Bytes
	lost int
}

func (f file) Open() (io.ReadCloser, error) { return f.Bytes[:len(f.Bytes)-f.lost].Open() }

func TestSameContentSeesADifferenceAtTheEdgeOfAnyPart(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	const size = 3*minComparePart + 2
	original := make(Bytes, size)
	same, err := SameContent(original, file{Bytes: original})
	require.NoError(t, err)
	assert.True(t, same)
	for _, place := range []int{0, compareBlock, size/3 - 1, size / 3, size*2/3 - 1, size * 2 / 3, size - 1} {
		changed := slices.Clone(original)
		changed[place] = 1
		same, err := SameContent(original, file{Bytes: changed})
		require.NoError(t, err)
		assert.False(t, same, "byte %d", place)
	}
	same, err = SameContent(original, file{Bytes: original, lost: 1})
	assert.Error(t, err)
	assert.False(t, same)
}
