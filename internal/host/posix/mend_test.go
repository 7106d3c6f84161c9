package posix_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/host/posix"
)

func TestTheLaterFilesFollowPasswdAndGroup(t *testing.T) {
	machine := overlay.New(image.New(image.Profile{}), overlay.Options{})
	require.NoError(t, host.MakeDirs(machine, "/etc", host.Attrs{}))
	for path, text := range map[host.Path]string{
		"/etc/login.defs": "PASS_MAX_DAYS 90\nSUB_UID_COUNT 10\n",
		"/etc/passwd":     "ann:x:1000:1000::/home/ann:/bin/sh\nbob:x:1001:4:::\n",
		"/etc/shadow":     "# a note\ngone:hash:1::::::\n",
		"/etc/group":      "sudo:x:27:ann\nann:x:1000:\nodd:x:5:bob\nteam:x:6:bob\n",
		"/etc/gshadow":    "sudo:*:boss:gone\nodd:!::\ngone:!::\n",
		"/etc/subuid":     "gone:100015:10\nbob:100000:10\n",
	} {
		require.NoError(t, machine.PutFile(path, host.Bytes(text), host.Attrs{}))
	}
	for range 2 {
		require.NoError(t, posix.MendUserFiles(machine, "ann", &host.NewUser{Name: "ann"}))
		require.NoError(t, posix.MendUserFiles(machine, "gone", nil))
		require.NoError(t, posix.MendGroupFiles(machine, "team", new(4)))
	}
	for path, want := range map[host.Path]string{
		"/etc/shadow":  fmt.Sprintf("# a note\nann:!:%d::90::::\n", posix.Today()),
		"/etc/gshadow": "sudo:*:boss:ann\nodd:!::\nann:!::\nteam:!::bob\n",
		"/etc/subuid":  "bob:100000:10\nann:100025:10\n",
		"/etc/passwd":  "ann:x:1000:1000::/home/ann:/bin/sh\nbob:x:1001:6:::\n",
		"/etc/subgid":  "",
	} {
		text, _ := host.ReadFile(machine, path)
		assert.Equal(t, want, string(text), path)
	}
}
