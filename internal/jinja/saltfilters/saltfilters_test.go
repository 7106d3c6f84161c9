package saltfilters_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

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
				result, err := saltfilters.Filter(name)(nil, value.DeepCopy(input), value.Positional(args...))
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
		_, err := saltfilters.Filter(name)(nil, input, value.Args{})
		assert.ErrorContains(t, err, "limit", name)
	}
}
