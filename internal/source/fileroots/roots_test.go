package fileroots

import (
	"os"
	"testing"
	"time"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
)

func TestASourceKeepsItsPointerOnlyWhileItsTextIsTheSame(t *testing.T) {
	fsys := afero.NewMemMapFs()
	roots := New(Root{Env: "base", Fs: fsys, Dir: "/srv"})
	rewrite := func(text string) *diag.Source {
		require.NoError(t, afero.WriteFile(fsys, "/srv/map.jinja", []byte(text), 0o644))
		roots.Forget()
		file, err := roots.Find("base", "map.jinja")
		require.NoError(t, err)
		source, err := file.Source()
		require.NoError(t, err)
		return source
	}
	first := rewrite("one")
	assert.Same(t, first, rewrite("one"))
	assert.Equal(t, "two", rewrite("two").Text)
	assert.Equal(t, "one", first.Text)
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	dir := t.TempDir()
	roots := New(Root{Env: "base", Fs: afero.NewOsFs(), Dir: dir})
	for _, age := range []time.Duration{0, time.Hour} {
		modified := time.Now().Add(-age)
		for _, text := range []string{"one", "two"} {
			time.Sleep(20 * time.Millisecond) // past the kernel's tick
			require.NoError(t, os.WriteFile(dir+"/map.jinja", []byte(text), 0o644))
			require.NoError(t, os.Chtimes(dir+"/map.jinja", time.Time{}, modified))
			for range 3 {
				roots.Forget()
				file, err := roots.Find("base", "map.jinja")
				require.NoError(t, err)
				source, err := file.Source()
				require.NoError(t, err)
				assert.Equal(t, text, source.Text)
			}
		}
	}
}
