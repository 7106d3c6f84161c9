package builtin

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func call(t *testing.T, receiver value.Value, name string, args ...value.Value) value.Value {
	t.Helper()
	result, err := CallMethod(receiver, name, value.Positional(args...))
	require.NoError(t, err)
	return result
}

func TestPython2Idioms(t *testing.T) {
	dict := value.NewDict().With("a", value.Int(1)).With("b", value.Int(2))
	for _, name := range []string{"items", "keys", "values"} {
		assert.Equal(t, call(t, dict, name), call(t, dict, "iter"+name))
	}
	assert.Equal(t, value.Bool(true), call(t, dict, "has_key", value.Str("a")))
	assert.Equal(t, value.Str("b"), Index(call(t, dict, "keys"), value.Int(-1)))
	joined, err := Binary(Add, call(t, dict, "keys"), call(t, dict, "values"))
	require.NoError(t, err)
	assert.Equal(t, "['a', 'b', 1, 2]", value.Repr(joined))
	assert.Equal(t, value.Str("é"), call(t, value.Str("é"), "encode", value.Str("utf-8")))
	assert.Equal(t, value.Str("é"), call(t, value.Str("é"), "decode", value.Str("utf8")))
	assert.Equal(t, value.Str("YWI=\n"), call(t, value.Str("ab"), "encode", value.Str("base64")))
	assert.Equal(t, value.Str("ab"), call(t, value.Str("6162"), "decode", value.Str("hex")))
}

func TestDates(t *testing.T) {
	moment := value.Time{Time: time.Date(2021, 1, 3, 4, 5, 6, 0, time.UTC), Zoned: true}
	for name, want := range map[string]string{
		"weekday": "6", "isoweekday": "7", "isocalendar": "(2020, 53, 7)", "toordinal": "737793", "date": "2021-01-03",
		"timestamp": "1609646706.0", "ctime": "Sun Jan  3 04:05:06 2021", "isoformat": "2021-01-03T04:05:06+00:00",
	} {
		assert.Equal(t, want, value.Text(call(t, moment, name)), name)
	}
	assert.Equal(t, value.Str("03 Jan 21"), call(t, moment, "strftime", value.Str("%d %b %y")))
	assert.Equal(t, value.Int(1999), Attr(call(t, moment, "replace", value.Int(1999)), "year"))
	assert.Nil(t, Attr(call(t, moment, "date"), "hour"))
	_, err := CallMethod(moment, "replace", value.Positional(value.Int(2021), value.Int(2), value.Int(30)))
	assert.ErrorContains(t, err, "no such date")
}

func TestDateArithmetic(t *testing.T) {
	apply := func(a value.Value, op Op, b value.Value) value.Value {
		result, err := Binary(op, a, b)
		require.NoError(t, err)
		return result
	}
	early, late := value.Time{Time: time.Date(2020, 2, 28, 0, 0, 0, 0, time.UTC)}, value.Time{Time: time.Date(2020, 3, 1, 4, 5, 6, 0, time.UTC)}
	gap := apply(late, Sub, early)
	assert.Equal(t, "2 days, 4:05:06", value.Text(gap))
	assert.Equal(t, "-3 days, 19:54:54", value.Text(apply(early, Sub, late)))
	assert.Equal(t, value.Int(2), Attr(gap, "days"))
	assert.Equal(t, late, apply(gap, Add, early))
	assert.Equal(t, "2020-02-28", value.Text(apply(call(t, late, "date"), Sub, gap)))
	_, err := Binary(Add, early, late)
	assert.ErrorContains(t, err, "unsupported operand types")
}

func TestResultsPastALimitAreRefused(t *testing.T) {
	const huge = value.Int(10_000_000_000)
	megabyte := value.Str(strings.Repeat("a", 1<<20))
	for _, row := range []struct {
		a  value.Value
		op Op
		b  value.Value
	}{
		{value.Str("a"), Mul, huge},
		{huge, Mul, value.NewList(value.None)},
		{value.Int(10), Pow, huge},
		{value.Str("%99999999999999999999d"), Mod, huge},
		{value.Str("%.*f"), Mod, value.NewTuple(huge, huge)},
	} {
		_, err := Binary(row.op, row.a, row.b)
		require.ErrorContains(t, err, "the limit", "%s %s", value.Repr(row.a), row.op)
	}
	for _, row := range []struct {
		receiver value.Value
		name     string
		args     []value.Value
	}{
		{megabyte, "center", []value.Value{huge}},
		{megabyte, "zfill", []value.Value{huge}},
		{megabyte, "replace", []value.Value{value.Str("a"), megabyte}},
		{megabyte, "join", []value.Value{megabyte}},
		{value.Str("\t"), "expandtabs", []value.Value{huge}},
		{value.Str("{0:{0}}"), "format", []value.Value{huge}},
		{value.NewList(), "extend", []value.Value{megabyte + megabyte}},
		{huge, "to_bytes", []value.Value{huge}},
	} {
		_, err := CallMethod(row.receiver, row.name, value.Positional(row.args...))
		require.ErrorContains(t, err, "the limit", row.name)
	}
}

func samples() []value.Value {
	list := value.NewList(value.Int(1))
	list.Append(list)
	dict := &value.Dict{Ordered: true}
	dict.With("view", Pairs(dict))
	return []value.Value{
		value.None, value.Bool(true), value.Int(-1), value.Float(0.5), value.Str("a é"), value.Bytes("a\xff"), Markup("<"),
		list, value.NewTuple(list), dict, Pairs(dict), value.NewSet(value.None), value.Time{},
	}
}

func TestEachMethodAnswersAnyArguments(t *testing.T) {
	answered, count := map[string]bool{}, len(samples())
	for i, receiver := range samples() {
		for name := range AttrNames(receiver) {
			answered[name] = true
			for j := range 3 * count {
				fresh := samples()
				result, err := CallMethod(fresh[i], name, value.Positional(slices.Repeat(fresh[j%count:][:1], j/count)...))
				require.NotEqual(t, result == nil, err == nil, "%s.%s", receiver.Type(), name)
				require.NotEmpty(t, value.Repr(fresh[i]))
			}
		}
	}
	assert.Len(t, answered, len(strings.Fields(attrNames)))
}

func TestDictGetAllocatesNothing(t *testing.T) {
	dict, args := value.NewDict().With("a", value.None), value.Positional(value.Str("b"), value.None)
	assert.Zero(t, testing.AllocsPerRun(100, func() { _, _ = CallMethod(dict, "get", args) }))
}

func FuzzFormats(f *testing.F) {
	f.Add("{0!r:*^9} {1:+#010_x} {k[0]:{1}}")
	f.Add("%-5s %#.3x %(k)s %*d %%")
	f.Fuzz(func(t *testing.T, text string) {
		operands := []value.Value{value.Str("é"), value.Int(-7), value.Float(0.5)}
		keywords := value.NewDict().With("k", value.NewList(operands...))
		formatted, _ := format(text, value.Args{Positional: operands, Keywords: keywords})
		positional, _ := percent(text, value.NewTuple(operands...), false)
		named, _ := percent(text, keywords, true)
		if !strings.ContainsAny(text, "{}%") {
			assert.Equal(t, []string{text, "", text}, []string{formatted, positional, named})
		}
	})
}
