package args

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

type sample struct {
	Name    string        `salt:"name,required"`
	User    string        `salt:"user|owner"`
	Create  bool          `salt:"create" default:"true"`
	Depth   *int          `salt:"depth"`
	Timeout time.Duration `salt:"timeout"`
	Tags    []string      `salt:"tags"`
	Default value.Value   `salt:"default"`
	_       Unsupported   `salt:"selinux"`
	_       Inert         `salt:"win_owner"`
}

func TestBind(t *testing.T) {
	var got sample
	words := []string{"80", "user=ann", "owner=bob", "create=None", "depth='2'", "timeout=1.5", "tags=a", "default=None", "win_owner=x", "selinux=None"}
	require.NoError(t, Bind(&got, pyyaml.SplitArguments(words)))
	assert.Equal(t, sample{Name: "80", User: "ann", Create: true, Depth: new(2), Timeout: 1500 * time.Millisecond, Tags: []string{"a"}, Default: value.None}, got)

	require.NoError(t, Bind(&got, pyyaml.SplitArguments([]string{"x", "create='False'"})))
	assert.False(t, got.Create)
}

func TestBindReportsEveryFault(t *testing.T) {
	err := Bind(&sample{}, pyyaml.SplitArguments([]string{"usre=a", "depth=deep", "tags=[[a]]", "selinux=x"}))
	require.ErrorIs(t, err, ErrUnsupported)
	assert.Equal(t, `unknown argument usre
    did you mean user?
depth: expected a whole number, but got other text
tags: expected text, but got a list
the argument selinux is not supported by gosalt
the argument name is required`, err.Error())
}
