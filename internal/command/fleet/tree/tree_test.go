package tree

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/formulas"
	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/source/fileroots"
)

// project writes files, of which one that holds "-> x" is a link, and returns the folder.
func project(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		file := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			require.NoError(t, os.Symlink(target, file))
		} else {
			require.NoError(t, os.WriteFile(file, []byte(content), 0o644))
		}
	}
	return dir
}

// carry offers dir, and returns it as a node sees it. trips counts the round trips.
func carry(t *testing.T, dir, cache string, trips *int, withheld ...string) *Fs {
	offer, err := NewOffer(Sources{Roots: []fileroots.Root{{Env: "base", Fs: afero.NewOsFs(), Dir: dir}}, Withheld: withheld})
	require.NoError(t, err)
	remote, err := Open(cache, offer.Listing, func(wanted []wire.Piece) ([][]byte, error) {
		*trips++
		return offer.Read(wanted)
	})
	require.NoError(t, err)
	return remote
}

func TestOnlyWhatIsReadAndNewTravels(t *testing.T) {
	files := map[string]string{"a/1": "one", "a/2": "two", "a/3": "one", "a/empty": "", "a/big": strings.Repeat("x", 2*wire.MaxPieces), "a/unread": "b"}
	dir, cache := project(t, files), t.TempDir()
	read := func() (trips int) {
		remote := carry(t, dir, cache, &trips)
		require.NoError(t, remote.Prefetch([]string{dir + "/a/1", dir + "/a/2", dir + "/a/3", dir + "/a/empty"}))
		for _, name := range []string{"a/big", "a/1", "a/2", "a/3", "a/empty"} {
			content, err := afero.ReadFile(remote, filepath.Join(dir, name))
			require.NoError(t, err)
			assert.Equal(t, files[name], string(content))
		}
		return trips
	}
	assert.Equal(t, 4, read(), "the listing, two pieces of the large file, and all small ones")
	assert.NoFileExists(t, filepath.Join(cache, blobOf([]byte("b")).Digest))
	assert.Zero(t, read())
	files["a/2"] = "new"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a/2"), []byte("new"), 0o644))
	assert.Equal(t, 2, read())
}

func TestTheBuiltInFormulaTravels(t *testing.T) {
	offer, err := NewOffer(Sources{Roots: []fileroots.Root{{Env: "base", Fs: afero.FromIOFS{FS: formulas.Files()}, Dir: "."}}})
	require.NoError(t, err)
	remote, err := Open(t.TempDir(), offer.Listing, offer.Read)
	require.NoError(t, err)
	roots, _ := remote.Roots()
	file, err := fileroots.New(roots...).FindSLS("base", "kubernetes")
	require.NoError(t, err)
	source, err := file.Source()
	require.NoError(t, err)
	assert.Contains(t, source.Text, "include")
}

func TestAFileThatChangesInMidRunIsRefused(t *testing.T) {
	dir := project(t, map[string]string{"a": "old"})
	remote := carry(t, dir, t.TempDir(), new(int))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a"), []byte("new"), 0o644))
	_, err := remote.Open(filepath.Join(dir, "a"))
	assert.ErrorContains(t, err, "has changed on the controller")
}

func TestWithheldFilesAreNotListed(t *testing.T) {
	dir := project(t, map[string]string{
		"pillar/secret": "s", "pillar.sls": "p", "key": "k", "to-key": "-> key", "to-pillar": "-> pillar", "f/up": "-> ..", "f/.git/config": "c",
	})
	remote := carry(t, dir, t.TempDir(), new(int), filepath.Join(dir, "pillar"), filepath.Join(dir, "key"))
	assert.Equal(t, []string{dir, dir + "/f", dir + "/f/up", dir + "/pillar.sls"}, slices.Sorted(maps.Keys(remote.all.Entries)))
	_, err := remote.store.fetch([]wire.Piece{{Digest: blobOf([]byte("k")).Digest}})
	require.Error(t, err)

	_, err = NewOffer(Sources{Roots: []fileroots.Root{{Fs: afero.NewOsFs(), Dir: dir}}, Withheld: []string{dir}})
	assert.ErrorContains(t, err, "also holds pillar")
}
