package linux

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"gosalt/internal/host"
)

// eachKernel runs a test with the newest system calls, and with those that every kernel has.
func eachKernel(t *testing.T, test func(*testing.T, *Host, host.Path)) {
	for _, old := range []bool{false, true} {
		t.Run(fmt.Sprint("old=", old), func(t *testing.T) {
			h := New(Options{})
			h.noOpenat2.Store(old)
			h.noTmpfile = old
			test(t, h, host.Path(t.TempDir()))
		})
	}
}

func mustPut(t testing.TB, h *Host, path host.Path, text string) {
	require.NoError(t, h.PutFile(path, host.Bytes(text), host.Attrs{}))
}

func textAt(t *testing.T, path host.Path) string {
	data, err := os.ReadFile(string(path))
	require.NoError(t, err)
	return string(data)
}

func TestAnotherUsersLinkIsNotFollowed(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can make another user's link")
	}
	eachKernel(t, func(t *testing.T, h *Host, dir host.Path) {
		app := host.Attrs{UID: new(4001)}
		mustPut(t, h, dir.Join("secret"), "root's")
		require.NoError(t, h.PutDir(dir.Join("own"), app))
		for link, target := range map[string]string{"conf": "secret", "step": ".", "dangling": "new", "fine": "own"} {
			require.NoError(t, h.PutSymlink(dir.Join(link), target, app))
		}
		for _, name := range []string{"conf", "step/secret", "dangling"} {
			_, err := h.Resolve(dir.Join(name))
			assert.ErrorIs(t, err, host.ErrForeignLink, name)
			_, err = h.Content(dir.Join(name))
			assert.ErrorIs(t, err, host.ErrForeignLink, name)
		}
		assert.ErrorIs(t, h.PutFile(dir.Join("step/secret"), host.Bytes("x"), app), host.ErrForeignLink)
		assert.ErrorIs(t, h.SetAttrs(dir.Join("step/secret"), app), host.ErrForeignLink)
		assert.ErrorIs(t, h.Remove(dir.Join("step/secret")), host.ErrForeignLink)
		assert.Equal(t, "root's", textAt(t, dir.Join("secret")))
		mustPut(t, h, dir.Join("fine/file"), "its own")
	})
}

func TestRecursionCanTellFilesFromOutside(t *testing.T) {
	h, dir := New(Options{}), host.Path(t.TempDir())
	require.NoError(t, h.PutDir(dir.Join("tree"), host.Attrs{}))
	mustPut(t, h, dir.Join("outside"), "")
	mustPut(t, h, dir.Join("tree/a"), "")
	require.NoError(t, h.PutHardlink(dir.Join("tree/b"), dir.Join("tree/a")))
	require.NoError(t, h.PutHardlink(dir.Join("tree/c"), dir.Join("outside")))
	members, err := host.Tree(h, dir.Join("tree"), -1)
	require.NoError(t, err)
	assert.Equal(t, []bool{false, false, true}, []bool{members[0].Shared, members[1].Shared, members[2].Shared})

	require.NoError(t, h.PutHardlink(members[0].Path, dir.Join("outside")))
	assert.ErrorContains(t, h.SetAttrs(members[0].Path, host.Attrs{Mode: new(host.Mode(0o777)), Only: members[0].ID}), "replaced")
}

// broken is content that fails half way, having called look.
type broken struct{ look func() }

func (broken) Size() int64 { return 8 }
func (b broken) Open() (io.ReadCloser, error) {
	b.look()
	return io.NopCloser(io.MultiReader(strings.NewReader("half"), iotest.ErrReader(unix.ENOSPC))), nil
}

func TestAnEditIsPrivateAndWholeOrNothing(t *testing.T) {
	eachKernel(t, func(t *testing.T, h *Host, dir host.Path) {
		path := dir.Join("file")
		mustPut(t, h, path, "old")
		err := h.PutFile(path, broken{func() {
			infos, _ := h.ReadDir(dir)
			for _, info := range infos[:len(infos)-1] {
				assert.True(t, h.noTmpfile, "the unfinished file has a name")
				assert.Equal(t, host.Mode(0o600), info.Mode)
			}
		}}, host.Attrs{Mode: new(host.Mode(0o600))})
		require.ErrorIs(t, err, unix.ENOSPC)
		assert.Equal(t, "old", textAt(t, path))
		infos, _ := h.ReadDir(dir)
		assert.Len(t, infos, 1)
	})
}

func TestNewContentIsNeverMoreReadableThanItsFinalMode(t *testing.T) {
	eachKernel(t, func(t *testing.T, h *Host, dir host.Path) {
		path := dir.Join("file")
		require.NoError(t, h.PutFile(path, host.Bytes("old"), host.Attrs{Mode: new(host.Mode(0o644))}))
		var modes []host.Mode
		h.fsync = func(fd int) error {
			info, err := describe(fd)
			modes = append(modes, info.Mode)
			return err
		}
		require.NoError(t, h.PutFile(path, host.Bytes("new"), host.Attrs{Mode: new(host.Mode(0o640))}))
		assert.Equal(t, []host.Mode{0o640}, modes, "the mode is final before the file gets its name")
	})
}

func TestWritesAreSyncedInTime(t *testing.T) {
	eachKernel(t, func(t *testing.T, h *Host, dir host.Path) {
		path := dir.Join("file")
		var seen []string
		h.fsync = func(fd int) error {
			info, err := describe(fd)
			seen = append(seen, fmt.Sprint(info.Kind == host.Dir, " ", textAt(t, path)))
			return err
		}
		mustPut(t, h, path, "old")
		assert.Empty(t, seen, "new files wait for the batch")
		_, err := h.Run(t.Context(), host.Command{Argv: []string{"true"}})
		require.NoError(t, err)
		mustPut(t, h, path, "new")
		require.NoError(t, h.Flush())
		assert.Equal(t, []string{"false old", "true old", "false old", "true new"}, seen)
	})
}

func TestAttributesSurviveAnEdit(t *testing.T) {
	eachKernel(t, func(t *testing.T, h *Host, dir host.Path) {
		path := dir.Join("file")
		mustPut(t, h, path, "old")
		// user::rw- user:4001:r-- group::--- mask::r-- other::---
		acl := "\x02\x00\x00\x00\x01\x00\x06\x00\xff\xff\xff\xff\x02\x00\x04\x00\xa1\x0f\x00\x00" +
			"\x04\x00\x00\x00\xff\xff\xff\xff\x10\x00\x04\x00\xff\xff\xff\xff\x20\x00\x00\x00\xff\xff\xff\xff"
		attributes := map[string]string{"user.note": "kept", string(host.AccessACL): acl}
		// Where SELinux is off, its label is an attribute like any other, which only root may set.
		if label := "system_u:object_r:shadow_t:s0\x00"; unix.Setxattr(string(path), "security.selinux", []byte(label), 0) == nil {
			attributes["security.selinux"] = label
		}
		for name, data := range attributes {
			if err := unix.Setxattr(string(path), name, []byte(data), 0); err != nil {
				t.Skip("the file system takes no ", name)
			}
		}
		mustPut(t, h, path, "new")
		for name, want := range attributes {
			got, err := sized(func(buffer []byte) (int, error) { return unix.Getxattr(string(path), name, buffer) })
			require.NoError(t, err)
			assert.Equal(t, want, string(got))
		}
	})
}

func TestOneRunAtATimeAndTheNextClearsUp(t *testing.T) {
	first, dir := New(Options{}), host.Path(t.TempDir())
	_, err := first.Lock(t.Context(), dir.Join("lock"))
	require.NoError(t, err)
	_, err = New(Options{}).Lock(t.Context(), dir.Join("lock"))
	require.ErrorIs(t, err, ErrLocked)

	var litter host.Path
	assert.Panics(t, func() {
		_ = first.at(dir.Join("file"), func(e entry) error {
			return first.staged(e, func(temporary entry) error {
				litter = temporary.path
				mustPut(t, first, litter, "half")
				panic("killed")
			})
		})
	})
	require.NoError(t, first.lock.Load().Close())
	require.FileExists(t, string(litter))
	release, err := New(Options{}).Lock(t.Context(), dir.Join("lock"))
	require.NoError(t, err)
	release()
	assert.NoFileExists(t, string(litter))
}

func TestALockThatOutlivesItsOwnerIsAwaited(t *testing.T) {
	ended := exec.Command("true")
	require.NoError(t, ended.Run())
	path := host.Path(t.TempDir()).Join("lock")
	shared, err := os.Create(string(path))
	require.NoError(t, err)
	require.NoError(t, unix.Flock(int(shared.Fd()), unix.LOCK_EX))
	_, err = fmt.Fprintf(shared, "%d\x00", ended.Process.Pid)
	require.NoError(t, err)
	time.AfterFunc(50*time.Millisecond, func() { _ = shared.Close() })

	release, err := New(Options{}).Lock(t.Context(), path)
	require.NoError(t, err)
	release()
}

func TestACommandThatWasJustStartingIsAwaited(t *testing.T) {
	dir := host.Path(t.TempDir())
	lock, err := os.Create(string(dir.Join("lock")))
	require.NoError(t, err)
	defer lock.Close()
	killed := New(Options{})
	killed.lock.Store(lock)
	killed.noteStarting()
	pid, err := exec.Command("sh", "-c", `setsid sh -c 'sleep 0.5; touch "$0"' "$0" >/dev/null 2>&1 & sleep 0.1; echo $!`, string(dir.Join("done"))).Output()
	require.NoError(t, err)
	if fields := statusOf(strings.TrimSpace(string(pid))); fields == nil || fields[parentField] != "1" {
		t.Skip("another process than the first adopts orphans here")
	}

	release, err := New(Options{}).Lock(t.Context(), dir.Join("lock"))
	require.NoError(t, err)
	release()
	assert.FileExists(t, string(dir.Join("done")))
}

func TestRunsThatStartTogetherMakeTheirCommonParents(t *testing.T) {
	top := host.Path(t.TempDir())
	for round := range 50 {
		var runs sync.WaitGroup
		for run := range 4 {
			runs.Go(func() {
				dir := top.Join(fmt.Sprintf("%d/var/lib/%d", round, run))
				assert.NoError(t, host.MakeDirs(New(Options{}), dir, host.Attrs{Mode: new(host.Mode(0o700))}))
			})
		}
		runs.Wait()
	}
}

func BenchmarkPut500NewFiles(b *testing.B) {
	for b.Loop() {
		h, dir := New(Options{}), host.Path(b.TempDir())
		for i := range 500 {
			mustPut(b, h, dir.Join(fmt.Sprint(i)), "text")
		}
		require.NoError(b, h.Flush())
	}
}

func BenchmarkRead500Files(b *testing.B) {
	h, dir := New(Options{}), host.Path(b.TempDir())
	for i := range 500 {
		mustPut(b, h, dir.Join(fmt.Sprint(i)), "text")
	}
	for b.Loop() {
		for i := range 500 {
			path, _ := h.Resolve(dir.Join(fmt.Sprint(i)))
			_, _ = h.Lstat(path)
			_, _ = h.Content(path)
		}
	}
}

func TestAWatcherLearnsThatANewFileIsWritten(t *testing.T) {
	for _, event := range []uint32{unix.IN_MODIFY, unix.IN_CLOSE_WRITE} {
		eachKernel(t, func(t *testing.T, h *Host, dir host.Path) {
			watcher, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
			require.NoError(t, err)
			defer closeFD(watcher)
			_, err = unix.InotifyAddWatch(watcher, string(dir), event|unix.IN_MOVED_TO)
			require.NoError(t, err)
			mustPut(t, h, dir.Join("new.conf"), "text")
			events := make([]byte, 4096)
			_, err = unix.Read(watcher, events)
			require.NoError(t, err)
			assert.Contains(t, string(events), "\x00new.conf\x00")
		})
	}
}
