package augeas

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func FuzzAChangeIsOneCommand(f *testing.F) {
	for _, seed := range []string{"set a", "setm a b", "set a 'b\nsave'", `mv "a\\" /files/b`, "ins a after b", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var change Change
		if change.DecodeArg(value.Str(text)) != nil {
			return
		}
		change = change.within("/files/etc/hosts/")
		require.Equal(t, 1, strings.Count(line(change.command, change.words...), "\n"))
		require.NoError(t, Tree{}.Check([]Change{change}))
	})
}

func TestNoByteIsAnEditingKey(t *testing.T) {
	require.Equal(t, "set \"a\\t\x16\r\\n\x16\x7f\x16\xe9\"\n", line("set", "a\t\r\n\x7f\xe9"))
}
