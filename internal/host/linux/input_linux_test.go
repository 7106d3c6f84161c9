package linux

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

func TestInputIsWholeBeforeTheCommandReadsIt(t *testing.T) {
	command := host.Command{Argv: []string{"sh", "-c", "stat -Lc %s /dev/stdin; wc -c"}, Stdin: strings.Repeat("x", 200_000)}
	result, err := New(Options{}).Run(t.Context(), command)
	require.NoError(t, err)
	assert.Equal(t, "200000\n200000\n", result.Stdout)
}
