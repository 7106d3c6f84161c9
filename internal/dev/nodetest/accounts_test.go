package nodetest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/nodetest"
)

func TestAChageWithoutAMinimumAgeSetsTheRest(t *testing.T) {
	t.Parallel()
	s := session{nodetest.Boot(t), t}
	s.WriteFile("/usr/local/sbin/chage", `#!/bin/sh
case " $* " in *' -m '*) /usr/bin/chage --help | grep -v mindays >&2; exit 2; esac
exec /usr/bin/chage "$@"
`)
	s.Shell("chmod 755 /usr/local/sbin/chage; useradd -m ada")
	states := s.apply("ada: {user.present: [mindays: 1, maxdays: 90]}", "ada failed")
	assert.Contains(t, states["ada"].Comment, "has no minimum age of a password; leave out mindays")
	assert.JSONEq(t, `{"max": 90}`, string(states["ada"].Changes))
}
