package journal

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/linux"
	"gosalt/internal/host/overlay"
)

// TestOpensVersion1 reads a journal as a release stored it. The sample must never change.
func TestOpensVersion1(t *testing.T) {
	dir, err := filepath.Abs("../../../testdata/journal/v1")
	require.NoError(t, err)
	machine, stored := overlay.New(linux.New(linux.Options{}), overlay.Options{}), Open(host.Path(dir))

	owed, err := stored.Owed(machine)
	require.NoError(t, err)
	assert.Equal(t, []Reaction{NewReaction("cmd", "reload", "", false)}, owed)

	archive := stored.Archive(machine, "tool", "/srv/tool")
	assert.Equal(t, []string{"tool"}, archive.Files)
	assert.Regexp(t, "^sha256=[0-9a-f]{64}$", archive.Digest)

	left, err := stored.UpdateManaged(machine, Ownership{Covers: func(string) bool { return true }, Remaining: slices.Clone[[]host.Thing]}, false)
	require.NoError(t, err)
	assert.Subset(t, left, []host.Thing{{Kind: "file", Name: "/srv/old.conf"}, {Kind: "file", Name: "/srv/app.conf"}})

	runs, err := stored.History(machine, 10)
	require.NoError(t, err)
	require.Len(t, runs, 2)
	assert.Equal(t, 3, runs[0].Changed)
	assert.Equal(t, []EntryState{{ID: "reload", Function: "cmd.run", Source: "formulas/sample.sls:6", Failed: true}}, runs[1].States)
}

func TestHistoryIsBounded(t *testing.T) {
	profile, err := image.Builtin("debian")
	require.NoError(t, err)
	machine, book := overlay.New(image.New(profile), overlay.Options{}), Open("/var/lib/gosalt")
	for i := range maxRuns + 5 {
		require.NoError(t, book.AddEntry(machine, Entry{Start: time.Unix(int64(i), 0), Changed: i, States: make([]EntryState, i/maxRuns*2*maxRunStates)}))
	}
	runs, err := book.History(machine, 2*maxRuns)
	require.NoError(t, err)
	require.Len(t, runs, maxRuns)
	assert.Equal(t, 5, runs[0].Changed)
	assert.Len(t, runs[maxRuns-1].States, maxRunStates)
}
