package nodetest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

func TestNodeRunsGosaltAndReachesTheHub(t *testing.T) {
	node, folder := nodetest.Boot(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "greeting"), []byte("hello"), 0o644))
	node.Copy(filepath.Join(folder, "greeting"), "/srv")

	assert.Equal(t, "hello", node.Shell("curl -sf "+node.Serve(folder)+"/greeting"))
	assert.Equal(t, "hello", node.Shell("cat /srv/greeting"))
	assert.Equal(t, nodetest.Result{Status: 3, Stdout: "out\n"}, node.Run("sh", "-c", "echo out; exit 3"))
	assert.Contains(t, node.Shell("gosalt call --local service.status dbus"), "True")
}
