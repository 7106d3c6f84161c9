package value

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMatch(t *testing.T) {
	matched, err := Args{[]Value{Int(1)}, dict(Str("c"), Int(3))}.Match(1, "a", "b", "c")
	require.NoError(t, err)
	assert.Equal(t, []Value{Int(1), nil, Int(3)}, matched)

	for want, args := range map[string]Args{
		"needs the argument 'a'":               {},
		"takes at most 2 arguments, but got 3": Positional(None, None, None),
		"has no argument 'z'":                  {Keywords: dict(Str("z"), None)},
		"got the argument 'a' twice":           {[]Value{None}, dict(Str("a"), None)},
	} {
		_, err := args.Match(1, "a", "b")
		assert.EqualError(t, err, want)
	}
}
