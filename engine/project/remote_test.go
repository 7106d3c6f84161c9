package project

import (
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExternalPillarsArePrivate(t *testing.T) {
	fsys := afero.NewMemMapFs()
	require.NoError(t, fsys.MkdirAll("/site/formulas/envs/prod", 0o755))
	require.NoError(t, afero.WriteFile(fsys, "/site/gosalt.yml", []byte(`
ext_pillar:
  - stack: formulas/envs/__env__/stack.cfg
  - stack: {'grains:os': {Debian: /srv/debian/stack.cfg}}
  - file_tree: {root_dir: formulas/tree}
`), 0o644))
	project, err := Open(Layout{Fs: fsys, Dir: "/site"})
	require.NoError(t, err)
	assert.Subset(t, project.PrivatePaths(), []string{
		"/site/formulas/envs/prod", "/srv/debian", "/site/formulas/tree/hosts", "/site/formulas/tree/nodegroups",
	})
	assert.Nil(t, project.SharedSettings().Field("ext_pillar"))
}
