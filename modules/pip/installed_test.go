package pip

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/linux"
)

func TestTheLatestMetadataCounts(t *testing.T) {
	target := t.TempDir()
	replaced := filepath.Join(target, "a-1.9.dist-info")
	require.NoError(t, os.Mkdir(replaced, 0o755))
	require.NoError(t, os.Chtimes(replaced, time.Time{}, time.Now().Add(-time.Hour)))
	require.NoError(t, os.Mkdir(filepath.Join(target, "a-1.10.dist-info"), 0o755))

	packages, err := readFolder(linux.New(linux.Options{}), host.Path(target))
	require.NoError(t, err)
	assert.Equal(t, "1.10", packages["a"].Version)
}

func TestPythonIsAskedAboutASecondLibrary(t *testing.T) {
	machine := linux.New(linux.Options{})
	root := t.TempDir()
	settings := []byte("include-system-site-packages = false\n")
	require.NoError(t, os.WriteFile(filepath.Join(root, "pyvenv.cfg"), settings, 0o644))
	require.NoError(t, os.MkdirAll(filepath.Join(root, "lib/python3.9"), 0o755))
	assert.NotEmpty(t, isolatedFolder(machine, host.Path(root)))

	require.NoError(t, os.Mkdir(filepath.Join(root, "lib64"), 0o755))
	assert.Empty(t, isolatedFolder(machine, host.Path(root)))
}
