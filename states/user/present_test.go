package user

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/states"
)

func TestPresentConvergesAtEachStep(t *testing.T) {
	profile, err := image.Builtin("debian")
	require.NoError(t, err)
	machine := overlay.New(image.New(profile), overlay.Options{})
	env := &states.Env{Env: new(minion.Env).On(machine)}
	plan := func(arguments *value.Dict) states.Plan {
		var state Present
		require.NoError(t, args.Bind(&state, value.Args{Positional: []value.Value{value.Str("app")}, Keywords: arguments}))
		planned, err := state.Plan(t.Context(), env)
		require.NoError(t, err)
		return planned
	}
	with := func(name string, given value.Value) *value.Dict { return value.NewDict().With(name, given) }
	for _, step := range []struct {
		arguments *value.Dict
		changes   string
	}{
		{with("groups", value.Str("adm")), "'gid': 1000, 'groups': ['adm', 'app'], 'home': '/home/app'"},
		{with("groups", value.Str("staff")).With("remove_groups", value.Bool(false)), "{'groups': ['adm', 'app', 'staff']}"},
		{with("fullname", value.Str("App")), "{'groups': ['app'], 'fullname': 'App'}"},
		{with("password", value.Str("x")).With("hash_password", value.Bool(true)).With("password_lock", value.Bool(true)), "{'passwd': 'XXX-REDACTED-XXX'"},
		{with("password_lock", value.Bool(false)), "{'passwd': 'XXX-REDACTED-XXX'}"},
		{with("expire", value.Str("1970-01-11")), "{'expire': 10}"},
		{with("home", value.Str("/srv/a/b")), "{'home': '/srv/a/b'}"},
	} {
		report, err := plan(step.arguments).Apply(t.Context(), machine)
		require.NoError(t, err)
		assert.Contains(t, value.Repr(report.Changes), step.changes)
		assert.Nil(t, plan(step.arguments).Apply, step.changes)
	}

	injected := plan(with("password", value.Str("x\nroot:")))
	_, err = injected.Apply(t.Context(), machine)
	assert.ErrorContains(t, err, "colon or a line break")
}
