package journal

import (
	"os"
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
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../../testdata/journal/v1")))
	machine, stored := linux.New(linux.Options{}), Open(host.Path(dir))

	owed, err := stored.Owed(machine)
	require.NoError(t, err)
	assert.Equal(t, []Reaction{Reactor{Module: "cmd", ID: "reload"}.KeyWithoutSLS()}, owed)
	stranger, owner := Reactor{SLS: "other", Module: "cmd", ID: "reload"}, Reactor{SLS: "sample", Module: "cmd", ID: "reload"}
	for _, reactor := range []Reactor{stranger, owner} {
		adopted, err := stored.Adopt(machine, reactor)
		require.NoError(t, err)
		assert.Equal(t, reactor == owner, adopted)
	}
	owed, err = stored.Owed(machine)
	require.NoError(t, err)
	assert.Equal(t, []Reaction{owner.Key()}, owed)

	archive := stored.Archive(machine, "tool", "/srv/tool")
	assert.Equal(t, []string{"tool"}, archive.Files)
	assert.Regexp(t, "^sha256=[0-9a-f]{64}$", archive.Digest)

	managed, err := stored.UpdateManaged(machine, Ownership{Covers: func(string) bool { return true }, Remaining: slices.Clone[[]Held]}, false)
	require.NoError(t, err)
	for _, name := range []string{"/srv/old.conf", "/srv/app.conf"} {
		assert.Contains(t, managed.Left, Held{Thing: host.Thing{Kind: "file", Name: name}}, "listed, and not known to be created")
	}

	runs, err := stored.History(machine, 10)
	require.NoError(t, err)
	require.Len(t, runs, 2)
	assert.Equal(t, 3, runs[0].Changed)
	assert.Equal(t, []EntryState{{ID: "reload", Function: "cmd.run", Source: "formulas/sample.sls:6", Failed: true}}, runs[1].States)

	all, err := stored.Runs(machine, 10)
	require.NoError(t, err)
	assert.Equal(t, runs, all)
	standing, err := stored.Standing(machine)
	require.NoError(t, err)
	assert.Equal(t, runs[1].Start, standing.Last.Start)
	assert.False(t, standing.Last.OK())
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
