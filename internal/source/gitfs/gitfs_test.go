package gitfs

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRevision(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	outer := t.TempDir()
	setup := exec.Command("sh", "-ec", `
		printf outside > outside; git init -q repo; ln -s repo alias; cd repo
		mkdir d; printf old > 'd/a b'; printf 'ignored\n' > .gitignore
		ln -s d inner; ln -s ../outside outer; ln -s loop loop; ln -s .. d/up
		git add .; git -c user.name=t -c user.email=t@example.org -c commit.gpgsign=false commit -qm first
		printf new > 'd/a b'; printf disk > d/ignored; printf later > untracked`)
	setup.Dir = outer
	out, err := setup.CombinedOutput()
	require.NoError(t, err, string(out))
	t.Chdir(filepath.Join(outer, "repo", "d"))
	revision, err := Open(t.Context(), ".", "HEAD")
	require.NoError(t, err)
	defer revision.Close()

	for name, want := range map[string]string{
		"a b": "old", "../inner/a b": "old", outer + "/alias/d/a b": "old", "../outer": "outside", "ignored": "disk",
	} {
		content, err := afero.ReadFile(revision, name)
		assert.NoError(t, err, name)
		assert.Equal(t, want, string(content), name)
	}
	for name, want := range map[string]error{"../untracked": fs.ErrNotExist, "../loop": syscall.ELOOP, "up": syscall.ELOOP} {
		_, err := revision.Stat(name)
		assert.ErrorIs(t, err, want, name)
	}
	members, err := afero.ReadDir(revision, ".")
	require.NoError(t, err)
	assert.Len(t, members, 3)
	assert.ErrorIs(t, revision.Remove("a b"), os.ErrPermission)
	_, err = Open(t.Context(), ".", "--all")
	assert.ErrorIs(t, err, ErrNoRevision)
}

func TestFilesAreAsACheckoutWritesThem(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	t.Chdir(t.TempDir())
	out, err := exec.Command("sh", "-ec", `
		git init -q; git config filter.pad.clean 'tr -d _'; git config filter.pad.smudge false
		printf '*.bat text eol=crlf\n*.txt text=auto\n*.pad filter=pad\n' >.gitattributes
		for name in same.bat edited.bat gone.bat same.txt; do printf 'a\r\n' >$name; done
		printf 'a\n' >unix.bat; printf a_ | tee same.pad >edited.pad
		git add .; git -c user.name=t -c user.email=t@example.org -c commit.gpgsign=false commit -qm first
		printf 'b\r\n' | tee edited.bat >edited.pad; rm gone.bat`).CombinedOutput()
	require.NoError(t, err, string(out))
	revision, err := Open(t.Context(), ".", "HEAD")
	require.NoError(t, err)
	defer revision.Close()

	for name, want := range map[string]string{
		"same.bat": "a\r\n", "edited.bat": "a\r\n", "gone.bat": "a\r\n", "same.txt": "a\r\n", "unix.bat": "a\n", "same.pad": "a_", "edited.pad": "a",
	} {
		content, err := afero.ReadFile(revision, name)
		require.NoError(t, err, name)
		assert.Equal(t, want, string(content), name)
		info, err := revision.Stat(name)
		require.NoError(t, err, name)
		assert.EqualValues(t, len(want), info.Size(), name)
	}
}

func TestAnOlderGitFindsASubmoduleThatIsNotCheckedOut(t *testing.T) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Skip("needs git")
	}
	outer := t.TempDir()
	t.Chdir(outer)
	out, err := exec.Command("sh", "-ec", `
		g() { git -c user.name=t -c user.email=t@example.org -c commit.gpgsign=false -c protocol.file.allow=always "$@"; }
		for name in inner middle top; do git init -q $name; done
		printf deep >inner/file; g -C inner add .; g -C inner commit -qm first
		g -C middle submodule -q add ../inner; g -C middle commit -qm first
		g -C top submodule -q add ../middle; g -C top commit -qm first
		g -C top submodule -q update --init --recursive; g -C top submodule -q deinit --all --force
		mkdir top/below`).CombinedOutput()
	require.NoError(t, err, string(out))
	older := "#!/bin/sh\ncase $* in *rev-parse*--end-of-options*|*--path-format*) exit 129; esac\nexec " + git + ` "$@"`
	require.NoError(t, os.WriteFile("git", []byte(older), 0o755))
	t.Setenv("PATH", outer+":"+os.Getenv("PATH"))
	t.Chdir("top/below")
	revision, err := Open(t.Context(), ".", "HEAD")
	require.NoError(t, err)
	defer revision.Close()

	content, err := afero.ReadFile(revision, outer+"/top/middle/inner/file")
	require.NoError(t, err)
	assert.Equal(t, "deep", string(content))
}
