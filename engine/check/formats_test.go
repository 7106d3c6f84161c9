package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/engine/high"
	"gosalt/internal/diag"
)

func TestFormats(t *testing.T) {
	for _, test := range []struct {
		path, text string
		// line is 0 for a text that parses.
		line int
	}{
		{"/a.yml", "a: 1\n---\nb: !Ref c\nd: {url: http://x/?y}\n", 0},
		{"/a.yaml", "a: 1\n---\nb: c: d\n", 3},
		{"/a.json", "\n", 0},
		{"/a.json", "{\n\"a\": 1,\n}\n", 3},
		{"/a.json", "{\n", 1},
		{"/a.toml", "[a]\nb = 1\n", 0},
		{"/a.toml", "[a]\nb = \n", 2},
		{"/etc/systemd/system/a.service.d/b.conf", "[Service]\r\nA=b \\\r\n# c\r\n d\r\n", 0},
		{"/etc/systemd/system/a.timer", "A=b\n", 1},
		{"/etc/systemd/system/a.timer", "\n[Timer\n", 2},
		{"/etc/avahi/services/a.service", "<xml/>\n", 0},
	} {
		broken := new(validation).parseOnce(formatOf(test.path), &diag.Source{Name: "source", Text: test.text})
		if test.line == 0 {
			assert.Nil(t, broken, "%q", test.text)
			continue
		}
		require.NotNil(t, broken, "%q", test.text)
		assert.Equal(t, test.line, int(broken.Pos.Line), "%q", test.text)
	}
}

func FuzzLints(f *testing.F) {
	f.Add("include:\n- a\n[Unit]\nA=b\n")
	f.Add("parameters: {a: 0644, a: [1.10]}")
	f.Fuzz(func(t *testing.T, text string) {
		source := &diag.Source{Name: "source", Text: text}
		for _, format := range []string{".sh", ".json", ".toml", ".yaml", ".service"} {
			if broken := new(validation).parseOnce(format, source); broken != nil {
				assert.NotEmpty(t, broken.Cause.Error())
			}
		}
		for _, found := range lintClass(source) {
			assert.Positive(t, found.Line)
		}
		assert.NotNil(t, high.PlainIncludes(source))
	})
}
