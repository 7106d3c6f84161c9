package selinux

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzListings(f *testing.F) {
	f.Add("a (on , off) text\n400 a pp disabled\nhttp_port_t tcp 80, 90-91\n")
	f.Add("/a all files u:r:t:s0:c1\nWould relabel /a from u:r:a to u:r:b\n")
	f.Fuzz(func(t *testing.T, text string) {
		parseBooleans(text)
		parseModules(text)
		parseFileRules(text)
		parseRelabelled(text)
		parsePorts(text, true, map[string]Port{})
		name := PortRule{Given: text}.Name()
		assert.Equal(t, name, PortRule{Given: name}.Name())
	})
}
