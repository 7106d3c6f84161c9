package nodetest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Require skips the test unless nodes can be booted.
func Require(t testing.TB) {
	t.Helper()
	if os.Getenv("GOSALT_TESTNODE") != "1" || os.Geteuid() != 0 {
		t.Skip("needs a test node: set GOSALT_TESTNODE=1 and run as root (see testdata/testnode/README.md)")
	}
	folder, _ := os.Getwd()
	if slices.Contains(strings.Split(os.Getenv("GOSALT_REPLAYED"), ","), filepath.Base(folder)) {
		t.Skip("GOSALT_REPLAYED names this family")
	}
}

// Build returns the path of a static gosalt that any user may run.
func Build(t testing.TB) string {
	t.Helper()
	gosalt, err := program()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "gosalt")
	require.NoError(t, os.Chmod(filepath.Dir(filepath.Dir(path)), 0o755))
	require.NoError(t, os.WriteFile(path, gosalt, 0o755))
	return path
}
