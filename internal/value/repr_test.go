package value

import (
	"math"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestRepr(t *testing.T) {
	moment := time.Date(2020, 1, 2, 3, 4, 0, 0, time.UTC)
	for want, v := range map[string]Value{
		"[None, True, -3, 18446744073709551616]": NewList(None, Bool(true), Int(-3), twoToThe(64)),
		"(1000000000000000.0, 1e+16, 0.0001, 1e-05, -0.0, -inf, nan)": NewTuple(
			Float(1e15), Float(1e16), Float(1e-4), Float(1e-5), Float(math.Copysign(0, -1)), Float(math.Inf(-1)), Float(math.NaN())),
		`"it's"`:     Str("it's"),
		`'\' and "'`: Str(`' and "`),
		`'\t\n\x00\x7f\xa0é\u200b🙂\U000e0001'`: Str("\t\n\x00\x7f\u00a0é\u200b🙂\U000e0001"),
		`b'a\xff\\'`:                          Bytes("a\xff\\"),
		"((), (1,), set(), {1})":              NewTuple(NewTuple(), NewTuple(Int(1)), NewSet(), NewSet(Int(1))),
		"{1: 'c', None: {}}":                  dict(Int(1), Str("a"), None, NewDict(), Bool(true), Str("c")),
		"datetime.date(2020, 1, 2)":           Time{Time: moment, DateOnly: true},
		"datetime.datetime(2020, 1, 2, 3, 4)": Time{Time: moment},
		"datetime.datetime(2020, 1, 2, 12, 0, tzinfo=datetime.timezone.utc)":                                        noon(0),
		"datetime.datetime(2020, 1, 2, 7, 0, tzinfo=datetime.timezone(datetime.timedelta(days=-1, seconds=68400)))": noon(-5),
	} {
		assert.Equal(t, want, Repr(v))
	}
}

func TestText(t *testing.T) {
	assert.Equal(t, []string{"", "None", "a", "['a']", "2020-01-02 14:00:00+02:00"}, Texts([]Value{nil, None, Str("a"), NewList(Str("a")), noon(2)}))
}

func TestOnlyTypedTextNamesAnOrderedDict(t *testing.T) {
	ordered := dict(Str("a"), &Dict{Ordered: true})
	ordered.Ordered = true
	assert.Equal(t, "{'a': {}}", Text(ordered))
	assert.Equal(t, "OrderedDict([('a', OrderedDict())])", TypedText(ordered))
}

func TestFloatsReadBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.Float64().Draw(t, "number")
		read, err := strconv.ParseFloat(FormatFloat(number), 64)
		require.NoError(t, err)
		require.Equal(t, math.Float64bits(number), math.Float64bits(read))
	})
}
