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
