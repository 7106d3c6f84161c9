package nodetest

import (
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"
)

const insideVariable = "GOSALT_INSIDE_TESTNODE"

// Inside reports whether this test binary is the copy that RunTest has started on a node.
func Inside() bool {
	name, _ := os.Hostname()
	return os.Getenv(insideVariable) != "" && name == Name
}

// RunTest runs the matching tests of this binary on the node, where they must pass, and returns what they
// print. The files, which are relative to the test's folder, are there under the same names.
func (n *Node) RunTest(pattern string, files []string, flags ...string) string {
	n.t.Helper()
	self, err := os.Executable()
	require.NoError(n.t, err)
	const binary, folder = "/var/tmp/test", "/var/tmp/repository/a/b/c"
	copies := map[string]string{binary: self}
	for _, file := range files {
		copies[filepath.Join(folder, file)] = file
	}
	for onNode, file := range copies {
		data, err := os.ReadFile(file)
		require.NoError(n.t, err)
		n.WriteFile(onNode, string(data))
	}
	n.Shell("chmod 755 " + binary + " && mkdir -p " + folder)
	command := []string{"exec", n.Name, "env", "-C", folder, insideVariable + "=1", binary, "-test.v", "-test.timeout=0", "-test.run=" + pattern}
	return n.Testnode(append(command, flags...)...)
}
