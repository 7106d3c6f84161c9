// Package nodetest gives a test a throwaway Debian node with systemd and gosalt on it.
// testdata/testnode/README.md says what that needs.
package nodetest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Name is the host name of every node.
const Name = "node1"

// Node is a running node, alone in its lab.
type Node struct {
	t   testing.TB
	lab string
}

// Result is what a command on a node did.
type Result struct {
	Status         int
	Stdout, Stderr string
}

// Root returns the folder of the repository. A test starts in its package's folder, somewhere below.
func Root() string {
	folder, _ := os.Getwd()
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
	}
	return folder
}

// program is gosalt, built once for all tests of a process. It is kept in memory, so that nothing is
// left to clean up.
var program = sync.OnceValues(func() ([]byte, error) {
	folder, err := os.MkdirTemp("", "gosalt-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	build := exec.Command("go", "build", "-o", folder, "./cmd/gosalt")
	build.Dir, build.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("cannot build gosalt: %w\n%s", err, output)
	}
	return os.ReadFile(filepath.Join(folder, "gosalt"))
})

// Boot starts a node that lasts until the end of the test, with gosalt on its PATH and the named Debian
// packages on offer. It skips the test unless GOSALT_TESTNODE=1 is set and the user is root.
func Boot(t testing.TB, packages ...string) *Node {
	t.Helper()
	if os.Getenv("GOSALT_TESTNODE") != "1" {
		t.Skip("needs a test node: set GOSALT_TESTNODE=1 and run as root (see testdata/testnode/README.md)")
	}
	if os.Geteuid() != 0 {
		t.Skip("needs a test node, which only root can boot")
	}
	gosalt, err := program()
	require.NoError(t, err)
	n := &Node{t: t, lab: "go-" + strings.ToLower(rand.Text()[:8])}
	if len(packages) > 0 {
		n.Testnode(append([]string{"packages"}, packages...)...)
	}
	t.Cleanup(func() { n.Testnode("down", "--all") })
	n.Testnode("up", Name)
	n.WriteFile("/usr/local/bin/gosalt", string(gosalt))
	n.Shell("chmod 755 /usr/local/bin/gosalt")
	return n
}

// For returns the same node, reporting to a subtest.
func (n *Node) For(t testing.TB) *Node { return &Node{t: t, lab: n.lab} }

func (n *Node) command(arguments ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(Root(), "testdata/testnode/testnode"), arguments...)
	command.Env = append(os.Environ(), "TESTNODE_LAB="+n.lab)
	return command
}

func (n *Node) run(stdin string, arguments ...string) Result {
	n.t.Helper()
	var stdout, stderr bytes.Buffer
	command := n.command(arguments...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(n.t, err)
	}
	return Result{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (n *Node) mustRun(stdin string, arguments ...string) string {
	n.t.Helper()
	result := n.run(stdin, arguments...)
	require.Zero(n.t, result.Status, "%s\n%s%s", arguments, result.Stdout, result.Stderr)
	return strings.TrimSpace(result.Stdout)
}

// Testnode runs a command of the testnode script in the node's lab, which must succeed, and returns its output.
func (n *Node) Testnode(arguments ...string) string {
	n.t.Helper()
	return n.mustRun("", arguments...)
}

// Run runs a command on the node as root. It may fail.
func (n *Node) Run(argv ...string) Result {
	n.t.Helper()
	return n.run("", append([]string{"exec", Name}, argv...)...)
}

// Shell runs a script on the node, each of whose commands must succeed, and returns its trimmed output.
func (n *Node) Shell(script string) string {
	n.t.Helper()
	return n.Testnode("exec", Name, "sh", "-ec", script)
}

// WriteFile writes a file on the node, making its folder.
func (n *Node) WriteFile(path, content string) {
	n.t.Helper()
	n.mustRun(content, "exec", Name, "sh", "-ec", `mkdir -p "${1%/*}/"; cat >"$1"`, "sh", path)
}

// Copy copies a file or folder of the host into a folder of the node.
func (n *Node) Copy(source, folder string) {
	n.t.Helper()
	n.Testnode("copy", source, Name+":"+folder)
}
