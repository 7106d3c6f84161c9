package linux

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"gosalt/internal/host"
)

// inNamespace runs the calling test again with mounts and a host name of its own, and reports whether this is that run.
func inNamespace(t *testing.T) bool {
	if os.Getenv("GOSALT_TEST_NAMESPACE") != "" {
		return true
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "GOSALT_TEST_NAMESPACE=1")
	child.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS}
	output, err := child.CombinedOutput()
	if child.ProcessState == nil {
		t.Skip("needs a mount namespace: ", err)
	}
	require.NoError(t, err, "%s", output)
	return false
}

func TestMountsAndKernelFiles(t *testing.T) {
	if !inNamespace(t) {
		return
	}
	h, dir := New(Options{}), host.Path(t.TempDir())
	mount := func(source string, target host.Path, kind string, flags uintptr, options string) {
		require.NoError(t, unix.Mount(source, string(target), kind, flags, options))
		t.Cleanup(func() { _ = unix.Unmount(string(target), unix.MNT_DETACH) })
	}
	mustPut(t, h, dir.Join("source"), "a long old text")
	mustPut(t, h, dir.Join("hosts"), "")
	mount(string(dir.Join("source")), dir.Join("hosts"), "", unix.MS_BIND, "")
	mustPut(t, h, dir.Join("hosts"), "new")
	assert.Equal(t, "new", textAt(t, dir.Join("source")))

	small := dir.Join("parent/small")
	require.NoError(t, host.MakeDirs(h, small, host.Attrs{}))
	mount("tmpfs", small, "tmpfs", 0, "size=64k")
	require.NoError(t, host.MakeDirs(h, dir.Join("tree"), host.Attrs{}))
	mustPut(t, h, dir.Join("tree/file"), "old")
	require.NoError(t, h.Rename(dir.Join("tree"), small.Join("tree")))
	assert.NoDirExists(t, string(dir.Join("tree")))
	assert.ErrorIs(t, h.PutFile(small.Join("tree/file"), host.Bytes(strings.Repeat("x", 100<<10)), host.Attrs{}), unix.ENOSPC)
	assert.ErrorContains(t, h.Remove(small.Dir()), "mount point")
	assert.Equal(t, "old", textAt(t, small.Join("tree/file")))

	const name = "/proc/sys/kernel/domainname"
	if unix.Access(name, unix.W_OK) == nil {
		mustPut(t, h, name, "example\n")
		data, err := host.ReadFile(h, name)
		require.NoError(t, err)
		assert.Equal(t, "example\n", string(data))
	}
}
