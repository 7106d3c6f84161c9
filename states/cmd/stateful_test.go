package cmd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
	"gosalt/modules/cmd"
)

func TestStatefulReport(t *testing.T) {
	for _, c := range []struct {
		stdout                    string
		retcode                   int
		changes, comment, failure string
	}{
		{stdout: ""},
		{stdout: "changed=no comment='all well'", comment: "all well"},
		{stdout: "changed=yes", changes: "{'changed': 'yes', 'pid': 0, 'retcode': 0, 'stdout': '', 'stderr': ''}"},
		{stdout: "work\n\nchanged=1 url=a=b", changes: `{'changed': '1', 'url': 'a=b', 'pid': 0, 'retcode': 0, 'stdout': 'work\n', 'stderr': ''}`},
		{stdout: `{"changed": true, "pid": 7}`, changes: "{'changed': True, 'pid': 7, 'retcode': 0, 'stdout': '', 'stderr': ''}"},
		{stdout: "changed=no comment=broken", retcode: 1, failure: "broken"},
		{stdout: "changed=maybe", failure: "neither yes nor no"},
		{stdout: "[]", failure: "must be an object"},
		{stdout: "just words", failure: "name=value pairs"},
	} {
		report, err := statefulReport(cmd.Outcome{Stdout: c.stdout, Retcode: c.retcode}, "ran", false)
		if c.failure != "" {
			require.Error(t, err)
			assert.Contains(t, report.Summary(err), c.failure)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, c.comment, report.Comment)
		if c.changes == "" {
			assert.Zero(t, report.Changes.Len())
		} else {
			assert.Equal(t, c.changes, value.Repr(report.Changes))
		}
	}
}

func FuzzParseVerdict(f *testing.F) {
	f.Add("work\nchanged=yes comment='a b'")
	f.Add(`{"changed": false}`)
	f.Fuzz(func(t *testing.T, stdout string) {
		if said, err := parseVerdict(stdout); err == nil {
			require.True(t, strings.HasPrefix(stdout, said.output))
		}
	})
}
