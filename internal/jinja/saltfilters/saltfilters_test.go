package saltfilters_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/jinja/expr"
	"gosalt/internal/jinja/saltfilters"
	"gosalt/internal/value"
)

// What the filters compute is recorded from Salt in testdata/render.

func TestEveryNameResolves(t *testing.T) {
	for name := range saltfilters.TestNames() {
		assert.NotNil(t, saltfilters.Test(name), name)
	}
	for name := range saltfilters.GlobalNames() {
		assert.NotNil(t, saltfilters.Global(name), name)
	}
}

func TestAnyInputGivesAValueOrAnError(t *testing.T) {
	cycle := value.NewList()
	cycle.Append(cycle)
	samples := []value.Value{
		value.None, value.Int(-1), value.Int(2), value.Float(1.5), value.Str(""), value.Str("a:b"), value.Bytes("\xff"),
		value.NewList(), value.NewTuple(value.NewList(), value.Int(1)), value.NewDict().With("a", value.NewList()), cycle,
	}
	calls := [][]value.Value{nil}
	for _, first := range samples {
		calls = append(calls, []value.Value{first})
		for _, second := range samples[:6] {
			calls = append(calls, []value.Value{first, second})
		}
	}
	for name := range saltfilters.FilterNames() {
		if name == "python" {
			continue // it is Jinja's pprint
		}
		for _, input := range samples {
			for _, args := range calls {
				result, err := saltfilters.Filter(name)((&expr.Machine{Context: t.Context()}).Root(nil), value.DeepCopy(input), value.Positional(args...))
				if result == nil && err == nil {
					t.Errorf("%s|%s%s gives nothing", value.Repr(input), name, value.Repr(value.NewTuple(args...)))
				}
			}
		}
	}
}

func TestRunawayResultsAreRefused(t *testing.T) {
	doubling := value.NewList(value.Str(strings.Repeat("x", 1000)))
	for range 60 {
		doubling = value.NewList(doubling, doubling)
	}
	for name, input := range map[string]value.Value{
		"permutations":     value.NewList(slices.Repeat([]value.Value{value.None}, 30)...),
		"network_hosts":    value.Str("2001:db8::/64"),
		"random_str":       value.Int(1 << 40),
		"flatten":          doubling,
		"json":             doubling,
		"json_encode_list": doubling,
	} {
		_, err := saltfilters.Filter(name)(new(expr.Machine).Root(nil), input, value.Args{})
		assert.ErrorContains(t, err, "limit", name)
	}
}

func TestUniqueTakesALongListOfMappings(t *testing.T) {
	const size = 100_000
	list := value.NewList()
	for i := range size {
		list.Append(value.NewDict().With("a", value.Int(i)).With("b", value.Str("x")))
		list.Append(value.NewDict().With("b", value.Str("x")).With("a", value.Float(i)))
	}
	result, err := saltfilters.Filter("unique")(nil, list, value.Args{})
	require.NoError(t, err)
	assert.Equal(t, size, result.(*value.List).Len())
}

func TestEntries(t *testing.T) {
	entries, err := saltfilters.Filter("to_entries")(nil, value.NewDict().With("ssh", value.Int(22)), value.Args{})
	require.NoError(t, err)
	assert.Equal(t, "[{'key': 'ssh', 'value': 22}]", value.Repr(entries))

	entries.(*value.List).Append(value.NewDict().With("Name", value.Str("http")).With("Value", value.Int(80)))
	mapping, err := saltfilters.Filter("from_entries")(nil, entries, value.Args{})
	require.NoError(t, err)
	assert.Equal(t, "{'ssh': 22, 'http': 80}", value.Repr(mapping))
}
