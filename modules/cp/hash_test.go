package cp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

func TestParseDigest(t *testing.T) {
	for algorithm, length := range map[string]int{"md5": 32, "sha1": 40, "sha224": 56, "sha256": 64, "sha384": 96, "sha512": 128} {
		digits := strings.Repeat("aB", length/2)
		for _, text := range []string{digits, algorithm + "=" + digits, algorithm + " = " + digits} {
			digest, err := ParseDigest(text)
			require.NoError(t, err)
			assert.Equal(t, host.Digest{Algorithm: algorithm, Hex: strings.ToLower(digits)}, digest)
		}
	}
	zeros := strings.Repeat("0", 15)
	for _, text := range []string{"", "sha256=abc", "sha1=00" + zeros + zeros, zeros + "xy" + zeros} {
		_, err := ParseDigest(text)
		assert.Error(t, err, text)
	}
}

func TestFindDigest(t *testing.T) {
	other, wanted := strings.Repeat("a", 32), strings.Repeat("b", 64)
	first := other + "  not-tool.tgz\n"
	for name, test := range map[string]struct{ list, hashName string }{
		"source's name":             {list: first + wanted + "  tool.tgz\n"},
		"binary mark and directory": {list: first + wanted + " *dist/tool.tgz"},
		"CRLF":                      {list: first + wanted + "  tool.tgz\r\n"},
		"BSD layout":                {list: first + "SHA256 (tool.tgz) = " + wanted},
		"destination over source":   {list: other + "  tool.tgz\n" + wanted + "  installed\n"},
		"hash name over both":       {list: other + "  installed\n" + wanted + "  upstream\n", hashName: "upstream"},
		"name first":                {list: first + "upstream " + wanted, hashName: "upstream"},
		"no name":                   {list: "# checksums\n" + wanted + "\n" + other},
	} {
		digest, found := findDigest(test.list, test.hashName, "/opt/installed", "https://example.org/tool.tgz?key=1")
		assert.True(t, found, name)
		assert.Equal(t, wanted, digest.Hex, name)
	}
	_, found := findDigest("<html>Not here</html>", "", "/a", "/b")
	assert.False(t, found)
}

func FuzzFindDigest(f *testing.F) {
	f.Add(strings.Repeat("A", 40)+" *tool\n", "tool")
	f.Fuzz(func(t *testing.T, list, name string) {
		if digest, found := findDigest(list, name, name, name); found {
			parsed, err := ParseDigest(digest.String())
			require.NoError(t, err)
			assert.Equal(t, digest, parsed)
		}
	})
}

func TestFileHidesCredentials(t *testing.T) {
	file := &File{URL: "https://user:hunter2@example.org/a.tgz?token=hunter2"}
	assert.NotContains(t, file.String(), "hunter2")
	assert.Equal(t, "a.tgz", file.Base())
}

func TestOnlyADownloadHasAFragment(t *testing.T) {
	assert.Equal(t, "a.tgz", baseName("https://example.org/a.tgz#sha256=00"))
	assert.Equal(t, "a#b", baseName("salt://a#b"))
}
