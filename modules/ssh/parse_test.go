package ssh

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"golang.org/x/crypto/ssh/knownhosts"

	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
)

func FuzzGrantIsReadBack(f *testing.F) {
	f.Add(`command="a \" b",no-pty ssh-rsa AAAAKEY0 a comment`, "")
	f.Add("AAAAKEY0", `from="a`)
	f.Fuzz(func(t *testing.T, text, option string) {
		if grant, err := (Details{Type: "rsa", Options: []string{option}}).Grant(text); err == nil {
			assert.Equal(t, grant, parseGrant(grant.line()))
			assert.NotContains(t, grant.line(), "\n")
		}
	})
}

func TestALineOfThisRunIsMatchedWithoutItsHash(t *testing.T) {
	machine := overlay.New(image.New(image.Profile{}), overlay.Options{})
	env := (&minion.Env{Memory: &minion.Memory{}}).On(machine)
	read := func(name string) Known {
		known, err := Server{Name: name, Config: "/etc/known"}.Read(env)
		require.NoError(t, err)
		return known
	}
	for _, key := range []string{"AAAAKEY0", "AAAAKEY1"} {
		_, err := read("Host").Learn(t.Context(), machine, Trust{Type: "ssh-rsa", Key: key, Hash: true})
		require.NoError(t, err)
	}
	keys := read("host").Keys()
	require.Len(t, keys, 1)
	assert.Equal(t, []string{"host", "AAAAKEY1"}, []string{keys[0].hashed.plain, keys[0].Key})
	assert.Empty(t, read("other").Keys())
}

func TestAMissDoesNotHideALaterMatch(t *testing.T) {
	key := parseHostKey(knownhosts.HashHostname("host") + " ssh-rsa AAAAKEY0")
	for _, names := range [][]string{{"other"}, {"other"}, {"other", "host"}, {"other"}, {"host"}} {
		assert.Equal(t, slices.Contains(names, "host"), key.names(names), names)
	}
}

func FuzzHostKeyNames(f *testing.F) {
	f.Add("other,HOST ssh-rsa AAAAKEY0")
	f.Add(knownhosts.HashHostname("other") + " ssh-rsa AAAAKEY0")
	f.Fuzz(func(t *testing.T, line string) {
		if key := parseHostKey(line); key.names([]string{"host"}) {
			assert.Contains(t, strings.ToLower(line), "host")
		}
	})
}
