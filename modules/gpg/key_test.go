package gpg

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzParseKeys(f *testing.F) {
	f.Add("pub:e:255:22:C81D:1577836800:1577923200::u:\nfpr:::::::::6E2D:\nuid:e::::1::5434::A\\x3a b:\nsub:u:255:18:F46D:\nfpr:::::::::4AC8:\n")
	f.Fuzz(func(t *testing.T, listing string) {
		keys := parseKeys(listing, func(string) bool { return false })
		assert.Len(t, listOf(keys).Items, len(keys))
		parseImports(listing)
	})
}
