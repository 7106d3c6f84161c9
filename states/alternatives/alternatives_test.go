package alternatives_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestUndoRemovesTheDraftsOfAKilledProgram(t *testing.T) {
	m := familytest.Boot(t)
	m.WriteFile("/usr/local/sbin/update-alternatives", `#!/bin/sh
case $1 in --install) ln -s /bin/true /etc/alternatives/greeter.dpkg-tmp; kill -9 $PPID; exit; esac
exec /usr/bin/update-alternatives "$@"
`)
	m.Shell(`chmod 755 /usr/local/sbin/update-alternatives
		! gosalt call --local state.single alternatives.install greeter link=/usr/bin/greeter path=/bin/true priority=1
		test -L /etc/alternatives/greeter.dpkg-tmp
		gosalt undo`)
	m.Prints("find /etc/alternatives -name 'greeter*'", "")
}
