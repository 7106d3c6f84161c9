package ssh

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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

func FuzzHostKeyNames(f *testing.F) {
	f.Add("other,HOST ssh-rsa AAAAKEY0")
	f.Add(hashed("other") + " ssh-rsa AAAAKEY0")
	f.Fuzz(func(t *testing.T, line string) {
		if key := parseHostKey(line); key.names("host") {
			assert.Contains(t, strings.ToLower(line), "host")
		}
	})
}
