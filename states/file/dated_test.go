package file

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func TestDatedNames(t *testing.T) {
	for _, c := range []struct{ format, name, want string }{
		{"v2.1-%Y%m%dT%H%M%S", "v2.1-20240229T070809", "2024-02-29T07:08:09Z"},
		{"%A %B %d %y, 5%%", "monday MARCH 3 69, 5%", "1969-03-03T00:00:00Z"},
		{"%y.%f", "68.25", "2068-01-01T00:00:00.25Z"},
		{"%Y-%m-%d", "2023-02-29", ""},
		{"%Y.tar", "2023xtar", ""},
		{"%Y", "2023\n", ""},
	} {
		var format DatedName
		require.NoError(t, format.DecodeArg(value.Str(c.format)))
		moment, dated := format.Time(c.name)
		if assert.Equal(t, c.want != "", dated, c.name) && dated {
			assert.Equal(t, c.want, moment.Format(time.RFC3339Nano))
		}
	}
}

func FuzzDatedName(f *testing.F) {
	f.Add("db-%Y-%b-%d.%f%%", "db-2024-Jan-31.5%")
	f.Fuzz(func(_ *testing.T, text, name string) {
		var format DatedName
		if format.DecodeArg(value.Str(text)) == nil && format.pattern != nil {
			format.Time(name)
		}
	})
}
