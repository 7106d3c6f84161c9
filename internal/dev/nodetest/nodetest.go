// Package nodetest gives a test throwaway Debian nodes with systemd.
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

// Name is the host name of the node that Boot starts.
const Name = "node1"

// Lab is a network of nodes that reach each other and the hub, and nothing else.
type Lab struct {
	t  testing.TB
	id string
}

// Node is a running node.
type Node struct {
	*Lab
	Name, Address string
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

// NewLab returns a lab that lasts until the end of the test, with the named Debian packages on offer.
// It skips the test unless nodes can be booted. Its hub exists once it has a node.
func NewLab(t testing.TB, packages ...string) *Lab {
	t.Helper()
	Require(t)
	l := &Lab{t: t, id: "go-" + strings.ToLower(rand.Text()[:8])}
	if len(packages) > 0 {
		l.Testnode(append([]string{"packages"}, packages...)...)
	}
	t.Cleanup(func() { l.Testnode("down", "--all") })
	return l
}

// Up starts a node without gosalt. The options are those of testnode up.
func (l *Lab) Up(name string, options ...string) *Node {
	l.t.Helper()
	return &Node{Lab: l, Name: name, Address: l.Testnode(append([]string{"up", name}, options...)...)}
}

// Boot starts a node with gosalt on its PATH, alone in a new lab.
func Boot(t testing.TB, packages ...string) *Node {
	t.Helper()
	n := NewLab(t, packages...).Up(Name)
	n.InstallGosalt()
	return n
}

// InstallGosalt puts gosalt on the node's PATH.
func (n *Node) InstallGosalt() {
	n.t.Helper()
	gosalt, err := program()
	require.NoError(n.t, err)
	n.WriteFile("/usr/local/bin/gosalt", string(gosalt))
	n.Shell("chmod 755 /usr/local/bin/gosalt")
}

// For returns the same lab, reporting to a subtest.
func (l *Lab) For(t testing.TB) *Lab { return &Lab{t: t, id: l.id} }

// For returns the same node, reporting to a subtest.
func (n *Node) For(t testing.TB) *Node { return &Node{n.Lab.For(t), n.Name, n.Address} }

func (l *Lab) command(arguments ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(Root(), "testdata/testnode/testnode"), arguments...)
	command.Env = append(os.Environ(), "TESTNODE_LAB="+l.id)
	return command
}

func (l *Lab) run(stdin string, arguments ...string) Result {
	l.t.Helper()
	var stdout, stderr bytes.Buffer
	command := l.command(arguments...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(l.t, err)
	}
	return Result{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (l *Lab) mustRun(stdin string, arguments ...string) string {
	l.t.Helper()
	result := l.run(stdin, arguments...)
	require.Zero(l.t, result.Status, "%s\n%s%s", arguments, result.Stdout, result.Stderr)
	return strings.TrimSpace(result.Stdout)
}

// Testnode runs a command of the testnode script in the lab, which must succeed, and returns its output.
func (l *Lab) Testnode(arguments ...string) string {
	l.t.Helper()
	return l.mustRun("", arguments...)
}

// Run runs a command on the node as root. It may fail.
func (n *Node) Run(argv ...string) Result {
	n.t.Helper()
	return n.run("", append([]string{"exec", n.Name}, argv...)...)
}

// Shell runs a script on the node, each of whose commands must succeed, and returns its trimmed output.
func (n *Node) Shell(script string) string {
	n.t.Helper()
	return n.Testnode("exec", n.Name, "sh", "-ec", script)
}

// WriteFile writes a file on the node, making its folder.
func (n *Node) WriteFile(path, content string) {
	n.t.Helper()
	n.mustRun(content, "exec", n.Name, "sh", "-ec", `mkdir -p "${1%/*}/"; cat >"$1"`, "sh", path)
}

// Copy copies a file or folder of the host into a folder of the node.
func (n *Node) Copy(source, folder string) {
	n.t.Helper()
	n.Testnode("copy", source, n.Name+":"+folder)
}
