package fileroots

import (
	"testing"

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
