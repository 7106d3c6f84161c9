package fileroots_test

import (
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/source/fileroots"
)

func TestSLSNamesAreKeptUntilForget(t *testing.T) {
	disk := afero.NewMemMapFs()
	roots := fileroots.New(fileroots.Root{Env: "base", Fs: disk, Dir: "/salt"})
	add := func(name string) { require.NoError(t, afero.WriteFile(disk, "/salt/"+name, nil, 0o600)) }
	matching := func(glob string) []string {
		names, err := roots.MatchSLS("base", glob)
		require.NoError(t, err)
		return names
	}
	add("db.sls")
	add("web/init.sls")
	assert.Equal(t, []string{"web"}, matching("w*"))
	add("new.sls")
	assert.Equal(t, []string{"db", "web"}, matching("*"))
	roots.Forget()
	assert.Equal(t, []string{"db", "new", "web"}, matching("*"))
}
