package project

import (
	"testing"

	"gosalt/internal/source/config"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSaltsConfigurationStandsForItsOwnMinion(t *testing.T) {
	fsys := afero.NewMemMapFs()
	require.NoError(t, afero.WriteFile(fsys, config.SaltDir+"/minion", []byte("file_client: local\n"), 0o644))
	require.NoError(t, afero.WriteFile(fsys, config.SaltDir+"/minion_id", []byte("web1.lab\n"), 0o644))
	project, err := Open(Layout{Fs: fsys})
	require.NoError(t, err)
	names, err := project.SelectAll("")
	require.NoError(t, err)
	assert.Equal(t, []string{"web1.lab"}, names)
}
