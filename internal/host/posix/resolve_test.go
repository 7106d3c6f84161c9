package posix

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

func TestOnlyTheKernelsLinksAreTrustedInAUserNamespace(t *testing.T) {
	const nobody = 65534
	tree := map[host.Path]host.Info{
		"/":              {Kind: host.Dir},
		"/proc":          {Kind: host.Dir, UID: nobody},
		"/proc/mounts":   {Kind: host.Symlink, UID: nobody, Target: "self/mounts"},
		"/proc/self":     {Kind: host.Symlink, UID: nobody, Target: "7"},
		"/proc/7":        {Kind: host.Dir},
		"/proc/7/mounts": {Kind: host.File},
		"/proc/8":        {Kind: host.Dir, UID: nobody},
		"/proc/8/cwd":    {Kind: host.Symlink, UID: nobody, Target: "/"},
	}
	resolver := Resolver{Guard: true, Lstat: func(path host.Path) (host.Info, error) { return tree[path], nil }}
	place, err := resolver.Follow("/proc/mounts")
	require.NoError(t, err)
	assert.Equal(t, host.Path("/proc/7/mounts"), place.Path)
	_, err = resolver.Follow("/proc/8/cwd")
	assert.ErrorIs(t, err, host.ErrForeignLink)
}
