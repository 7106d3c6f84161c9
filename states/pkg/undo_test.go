package pkg_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/nodetest"
)

func TestUndoRemovesThePackagesThatCanGo(t *testing.T) {
	t.Parallel()
	s := nodetest.NewSession(t, nodetest.Boot(t))
	s.Shell(debs + `echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
		deb footing 1.0; deb vital 1.0 'Protected: yes' 'Depends: footing'; deb shared 1.0; deb own 1.0
		deb server 1.0 'Depends: vital, shared, own'; deb later 1.0 'Depends: shared'`)
	s.Apply("server: pkg.installed", "server changed")
	s.Shell("apt-get install -qq later")

	undone := s.Run("gosalt", "undo")
	assert.Contains(t, undone.Stdout, "package shared: left alone: that would remove later too")
	assert.Regexp(t, `package vital.*: left alone: the package manager will not remove it`, undone.Stdout)
	assert.NotContains(t, undone.Stderr, "once more")
	assert.JSONEq(t, `{"server": "", "own": "", "vital": "1.0", "footing": "1.0", "shared": "1.0", "later": "1.0"}`,
		s.Call("pkg.version server own vital footing shared later"))
}

func TestUndoOfAPackageThatAnEarlierStateFailedToInstall(t *testing.T) {
	t.Parallel()
	s := nodetest.NewSession(t, nodetest.Boot(t))
	s.Shell(debs + `echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
		deb lib 1.0; deb app 1.0 'Depends: lib'; deb rival 1.0 'Conflicts: lib'`)
	s.Apply(`
both: {pkg.latest: [pkgs: [app, rival]]}
/srv/between: {file.managed: [contents: x]}
app: pkg.installed`, "both failed; /srv/between changed; app changed")
	s.Shell("gosalt undo")
	assert.JSONEq(t, `{"app": "", "lib": ""}`, s.Call("pkg.version app lib"))
}
