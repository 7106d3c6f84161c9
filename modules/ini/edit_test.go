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
		syntax := Syntax{"="}
		sections := value.NewDict().With("s", value.NewDict().With("key", value.Str(wanted)))
		file := File{sysconf.Parse(text, syntax.parse), syntax}
		other := file.Option("s", "other")
		if _, err := file.Update(sections, false); err != nil {
			return
		}
		file.layOut()
		file.table = sysconf.Parse(file.table.String(), syntax.parse)
		changes, err := file.Update(sections, false)
		require.NoError(t, err)
		assert.Zero(t, changes.Len(), file.table.String())
		assert.Equal(t, other, file.Option("s", "other"))
	})
}
