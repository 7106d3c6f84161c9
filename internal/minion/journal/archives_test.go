package journal

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
)

func TestTheOldestExtractionsAreDropped(t *testing.T) {
	machine := overlay.New(image.New(image.Profile{}), overlay.Options{})
	record := Archive{Destination: "/opt", Digest: "md5=0", Files: []string{"tool"}}
	first := Open("/journal")
	for i := range maxArchives + 10 {
		require.NoError(t, first.SetArchive(machine, fmt.Sprint(i), record))
	}

	second := Open("/journal")
	require.NoError(t, second.SetArchive(machine, "new", record))
	assert.Len(t, second.listArchives(machine), maxArchives+1)
	for id, want := range map[string]Archive{"0": {}, "100": record, "new": record} {
		assert.Equal(t, want, second.Archive(machine, id, "/opt"), id)
	}
}
