package aliases

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

func FuzzSetIsReadBack(f *testing.F) {
	f.Add("# note\nroot: a,\n\tb # why\nROOT: c\n", "root", `"|run # this", :include:/etc/list`)
	f.Fuzz(func(t *testing.T, text, givenName, givenTarget string) {
		var name Name
		var target Target
		if name.DecodeArg(value.Str(givenName)) != nil || target.DecodeArg(value.Str(givenTarget)) != nil {
			return
		}
		table := Table{sysconf.Parse(text, parseLine)}
		table.Set(name, target)
		table = Table{sysconf.Parse(table.String(), parseLine)}
		assert.Len(t, table.starts(name), 1)
		table.Remove(name)
		assert.Empty(t, table.Target(name))
	})
}
