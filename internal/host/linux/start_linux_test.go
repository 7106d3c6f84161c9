package linux

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

func TestAnotherUserStartsBelowAClosedFolder(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can change user")
	}
	folder := filepath.Join(t.TempDir(), "closed", "open")
	require.NoError(t, os.MkdirAll(folder, 0o700))
	before, err := os.Getwd()
	require.NoError(t, err)
	command := host.Command{Argv: []string{"pwd", "-P"}, Dir: host.Path(folder), User: "nobody"}
	result, err := New(Options{}).Probe(t.Context(), command)
	require.NoError(t, err)
	assert.Equal(t, folder+"\n", result.Stdout)
	after, err := os.Readlink("/proc/self/cwd")
	require.NoError(t, err)
	assert.Equal(t, before, after)
}
