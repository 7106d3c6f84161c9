package hosts

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/modules/kit/sysconf"
)

func FuzzAddAndRemove(f *testing.F) {
	f.Add("# c\r\n192.0.2.1 a # b\r\n192.0.2.1\tname")
	f.Fuzz(func(t *testing.T, text string) {
		table := Table{sysconf.Parse(text, parseEntry)}
		_, err := table.Add("192.0.2.1", "name")
		require.NoError(t, err)
		table = Table{sysconf.Parse(table.String(), parseEntry)}
		assert.True(t, table.Remove("192.0.2.1", "name"))
		assert.NotContains(t, table.Names("192.0.2.1"), "name")
	})
}
