package nodetest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

// TestFunctions makes the calls of testdata/functions.txt in their order. Each line is "CALL => JSON".
func TestFunctions(t *testing.T) {
	t.Parallel()
	s := nodetest.NewSession(t, nodetest.Boot(t, "cron"))
	table, err := os.ReadFile("testdata/functions.txt")
	require.NoError(t, err)
	var template strings.Builder
	for line := range strings.Lines(string(table)) {
		call, _, _ := strings.Cut(line, " => ")
		fmt.Fprintf(&template, "{%% raw %%}%s{%% endraw %%} => {{ salt.%[1]s | json }}\n", call)
	}
	s.Shell("apt-get install -qq cron")
	s.WriteFile("/srv/salt/calls", template.String())
	s.Apply("/run/answers: {file.managed: [source: salt://calls, template: jinja]}", "/run/answers changed")
	assert.Equal(t, strings.TrimSpace(string(table)), s.Shell("cat /run/answers"))

	units := s.Call("service.get_all")
	assert.Contains(t, units, `"cron"`)
	assert.Contains(t, units, `"basic.target"`)
	assert.NotRegexp(t, `\.slice|\.scope|"-\.mount`, units)
}
