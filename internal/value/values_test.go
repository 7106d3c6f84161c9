package value

import (
	"math"
	"math/big"
	"time"

	"pgregory.net/rapid"
)

// dict builds a Dict from keys and values in turn.
func dict(pairs ...Value) *Dict {
	built := NewDict()
	for i := 0; i < len(pairs); i += 2 {
		built.Set(pairs[i], pairs[i+1])
	}
	return built
}

func twoToThe(power uint) Value { return NewBigInt(new(big.Int).Lsh(big.NewInt(1), power)) }

func noon(offsetHours int) Time {
	instant := time.Date(2020, 1, 2, 12, 0, 0, 0, time.UTC)
	return Time{Time: instant.In(time.FixedZone("", offsetHours*3600)), Zoned: true}
}

// keys draws from few values, so that equal ones of different types meet often.
func keys() *rapid.Generator[Value] {
	scalars := rapid.SampledFrom([]Value{
		None, Bool(false), Bool(true), Int(0), Int(1), Int(-1), Int(1<<53 + 1), twoToThe(64), twoToThe(64),
		Float(0), Float(math.Copysign(0, -1)), Float(1), Float(1.5), Float(1 << 53), Float(1 << 64), Float(math.Inf(1)),
		Str(""), Str("1"), Str("a"), Str("None"), Str("1:a"), Str("é"), Bytes("a"), noon(0), noon(2),
	})
	return rapid.OneOf(scalars, rapid.Map(rapid.SliceOfN(scalars, 0, 2), func(items []Value) Value { return NewTuple(items...) }))
}

func trees(depth int) *rapid.Generator[Value] {
	if depth == 0 {
		return keys()
	}
	lists := rapid.Map(rapid.SliceOfN(trees(depth-1), 0, 3), func(items []Value) Value { return NewList(items...) })
	return rapid.OneOf(keys(), lists, rapid.Map(dicts(depth), func(d *Dict) Value { return d }))
}

func dicts(depth int) *rapid.Generator[*Dict] {
	members := trees(depth - 1)
	return rapid.Custom(func(t *rapid.T) *Dict {
		built := NewDict()
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 3).Draw(t, "names") {
			built.With(name, members.Draw(t, name))
		}
		return built
	})
}
