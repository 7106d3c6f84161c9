package ini

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

func FuzzUpdateConverges(f *testing.F) {
	f.Add("top=1\n[s]\n#key = 0\n  a = b\n   c\n[t]\n", "one\ntwo")
	f.Add("[s]\n\tkey = 1\n\tother = 2\n", "one\ntwo")
	f.Add("[s]\n#key = 1\na = 1\n  [t]\n", "x")
	f.Fuzz(func(t *testing.T, text, wanted string) {
		syntax := Syntax{Separator: "="}
		sections := value.NewDict().With("s", value.NewDict().With("key", value.Str(wanted)))
		file := syntax.fileOf(sysconf.Parse(text, syntax.parse))
		other := file.Option("s", "other")
		if _, err := file.Update(Update{Sections: sections}); err != nil {
			return
		}
		file = syntax.fileOf(sysconf.Parse(file.text(), syntax.parse))
		changes, err := file.Update(Update{Sections: sections})
		require.NoError(t, err)
		assert.Zero(t, changes.Len(), file.table.String())
		assert.Equal(t, other, file.Option("s", "other"))
	})
}

func TestOtherLinesKeepTheirBytes(t *testing.T) {
	for text, want := range map[string]string{
		"[s]\r\nkey=0\r\nother=1\r\n":         "[s]\r\nkey = 1\r\nother=1\r\n",
		"[s]\nkey=0\nother=1":                 "[s]\nkey = 1\nother=1",
		"[s]\r\nother=1":                      "[s]\r\nother=1\r\nkey = 1\r\n",
		"\n\n[t]\n\na  =1\n\n\n[s]\n\n\n":     "\n\n[t]\n\na  =1\n\n\n[s]\nkey = 1\n\n\n",
		"[s]\na=1\n\n# about t\n[t]\nb=2\n":   "[s]\na=1\nkey = 1\n\n# about t\n[t]\nb=2\n",
		"[t]\nload[]=a\nload[]=b\nodd line\n": "[t]\nload[]=a\nload[]=b\nodd line\n\n[s]\nkey = 1\n",
	} {
		syntax := Syntax{Separator: "="}
		file := syntax.fileOf(sysconf.Parse(text, syntax.parse))
		_, err := file.Update(Update{Sections: value.NewDict().With("s", value.NewDict().With("key", value.Int(1)))})
		require.NoError(t, err)
		assert.Equal(t, want, file.text())
	}
}
