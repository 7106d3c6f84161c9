package builtin

import (
	"bytes"
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

// evaluator prints the repr of each expression on its input, or "error".
const evaluator = `
import json, sys
from math import inf, nan
def call(owner, name, *args):
    result = getattr(owner, name)(*args)
    return result, owner
def show(expression):
    try:
        return repr(eval(expression))
    except Exception:
        return "error"
json.dump([show(expression) for expression in json.load(sys.stdin)], sys.stdout)
`

const rounds = 3000

// trial draws expressions, the same ones in each run, and notes what this package makes of them.
type trial struct {
	*rand.Rand
	expressions, results []string
}

func (tr *trial) note(expression string, result value.Value, err error) {
	shown := "error"
	if result != nil && err == nil {
		shown = value.Repr(result)
	}
	tr.expressions, tr.results = append(tr.expressions, expression), append(tr.results, shown)
}

func compareWithPython(t *testing.T, draw func(*trial)) {
	t.Helper()
	if exec.CommandContext(t.Context(), "python3", "-c", "format(0.0, 'z')").Run() != nil {
		t.Skip("needs python3, version 3.11 or later")
	}
	tr := &trial{Rand: rand.New(rand.NewPCG(1, 2))}
	for range rounds {
		draw(tr)
	}
	input, err := json.Marshal(tr.expressions)
	require.NoError(t, err)
	python := exec.CommandContext(t.Context(), "python3", "-X", "utf8", "-c", evaluator)
	python.Stdin = bytes.NewReader(input)
	output, err := python.Output()
	require.NoError(t, err)
	var wanted, differences []string
	require.NoError(t, json.Unmarshal(output, &wanted))
	for i, want := range wanted {
		if want != tr.results[i] {
			differences = append(differences, tr.expressions[i]+" gives "+tr.results[i]+", not "+want)
		}
	}
	if len(differences) > 0 {
		t.Errorf("%d of %d differ:\n%s", len(differences), len(wanted), strings.Join(differences[:min(12, len(differences))], "\n"))
	}
}

func oneOf[T any](tr *trial, choices ...T) T { return choices[tr.IntN(len(choices))] }

// word picks one of the words that bars separate.
func (tr *trial) word(words string) string { return oneOf(tr, strings.Split(words, "|")...) }

func (tr *trial) text(longest int, alphabet string) value.Str {
	chars := make([]rune, tr.IntN(longest+1))
	for i := range chars {
		chars[i] = oneOf(tr, []rune(alphabet)...)
	}
	return value.Str(chars)
}

func (tr *trial) small() value.Value { return value.Int(tr.IntN(15) - 5) }

func (tr *trial) number() value.Value {
	return oneOf[value.Value](tr,
		tr.small(), value.Bool(tr.IntN(2) == 0), value.Int(tr.Int64()>>tr.IntN(63)*oneOf[int64](tr, 1, -1)),
		value.NewBigInt(new(big.Int).Lsh(big.NewInt(tr.Int64N(200)-100), 63)),
		value.Float(tr.IntN(4000)-2000)/oneOf[value.Float](tr, 1, 8, 100, 1000),
		value.Float(tr.NormFloat64()*math.Pow10(tr.IntN(40)-20)),
		oneOf[value.Value](tr, value.Int(math.MinInt64), value.Int(math.MaxInt64), value.Float(0), value.Float(math.Copysign(0, -1)),
			value.Float(math.Inf(1)), value.Float(math.Inf(-1)), value.Float(math.NaN()), value.Float(999.9999), value.Float(1e16)))
}

func (tr *trial) operand() value.Value {
	return oneOf[value.Value](tr, tr.number(), tr.number(), tr.number(), tr.text(5, "aé'\n"), oneOf[value.Value](tr, value.None, value.NewList(tr.small())))
}

// call notes the result of a method, and its receiver afterwards.
func (tr *trial) call(receiver value.Value, name string, args ...value.Value) {
	expression := "call" + value.Repr(value.NewTuple(append([]value.Value{receiver, value.Str(name)}, args...)...))
	result, err := CallMethod(receiver, name, value.Positional(args...))
	tr.note(expression, value.NewTuple(result, receiver), err)
}

func TestFormatSpecsAgainstPython(t *testing.T) {
	compareWithPython(t, func(tr *trial) {
		spec := tr.word("||||<|>|^|=|*^|0>|0=|é<") + tr.word("||||+|-| ") + tr.word("||||||z") + tr.word("||||#") + tr.word("|||0") +
			tr.word("||1|8|9|10|23") + tr.word("||||,|_") + tr.word("||||.0|.1|.3|.17") + tr.word("||||s|b|d|n|o|x|X|e|E|f|F|g|G|%")
		tr.call(value.Str("{"+tr.word("||||0|!r|!a|0!s")+":"+spec+"}"), "format", tr.operand())
	})
}

func TestFormatFieldsAgainstPython(t *testing.T) {
	compareWithPython(t, func(tr *trial) {
		tr.call(tr.text(7, "{{{}}}01:!r>[]"), "format", value.Str("ab"), value.Int(3))
	})
}

func TestPercentAgainstPython(t *testing.T) {
	compareWithPython(t, func(tr *trial) {
		format := "%" + tr.text(2, "-+ #0") + value.Str(tr.word("||3|12|*")+tr.word("||.|.2|.14")+tr.word("s|r|a|d|i|o|x|X|e|E|f|F|g|G|%|y||s%s|d%%"))
		operand := oneOf[value.Value](tr, tr.operand(), value.NewTuple(tr.operand()), value.NewTuple(tr.small(), tr.operand()))
		result, err := Binary(Mod, format, operand)
		tr.note(value.Repr(format)+" % "+value.Repr(operand), result, err)
	})
}

func TestArithmeticAgainstPython(t *testing.T) {
	compareWithPython(t, func(tr *trial) {
		op, a, b := Op(tr.IntN(int(Pow)+1)), tr.number(), tr.number()
		if op == Pow {
			a, b = oneOf[value.Value](tr, tr.small(), value.Float(1.1), value.Float(-0.3)), tr.small() // C libraries round near ties differently
		}
		result, err := Binary(op, a, b)
		tr.note("("+value.Repr(a)+")"+op.String()+value.Repr(b), result, err)
		digits := tr.IntN(12) - 4
		result, err = Round(a, digits)
		tr.note("round"+value.Repr(value.NewTuple(a, value.Int(digits))), result, err)
	})
}

func TestNumberParsingAgainstPython(t *testing.T) {
	compareWithPython(t, func(tr *trial) {
		text, base := value.Str(tr.word("|||| |-|+|0x|0b|-0O|inf|nan"))+tr.text(4, "0011179٣__.e-f "), oneOf(tr, 10, 10, 0, 2, 8, 16)
		whole, err := ToInt(text, base)
		tr.note("int"+value.Repr(value.NewTuple(text, value.Int(base))), whole, err)
		number, err := ToFloat(text)
		tr.note("float("+value.Repr(text)+")", value.Float(number), err)
	})
}

func TestStringMethodsAgainstPython(t *testing.T) {
	compareWithPython(t, func(tr *trial) {
		const alphabet = "aaabB  \t\n\r-é"
		text, sub := value.Value(tr.text(8, alphabet)), value.Value(tr.text(2, alphabet))
		if tr.IntN(4) == 0 {
			text, sub = value.Bytes(value.Text(text)), value.Bytes(value.Text(sub))
		}
		bounds := []value.Value{tr.small(), oneOf(tr, tr.small(), value.Value(value.None))}[:tr.IntN(3)]
		switch tr.IntN(6) {
		case 0:
			tr.call(tr.text(4, "aB1_ 'ßÉéǅ²٣\u00a0\x1c日"), tr.word("lower|upper|title|capitalize|swapcase|casefold|isalpha|isalnum|isdigit|"+
				"isdecimal|isnumeric|isspace|islower|isupper|istitle|isascii|isprintable|isidentifier|split|rsplit|strip|splitlines|encode"))
		case 1:
			tr.call(text, tr.word("find|rfind|index|rindex|count|startswith|endswith"), append([]value.Value{sub}, bounds...)...)
		case 2:
			tr.call(text, tr.word("split|rsplit"), oneOf(tr, sub, value.Value(value.None)), tr.small())
		case 3:
			tr.call(text, tr.word("strip|lstrip|rstrip|partition|rpartition|removeprefix|removesuffix"), sub)
		case 4:
			tr.call(text, tr.word("center|ljust|rjust|zfill|expandtabs|splitlines"), tr.small())
		default:
			tr.call(text, "replace", sub, text, tr.small())
		}
	})
}

func TestContainersAgainstPython(t *testing.T) {
	compareWithPython(t, func(tr *trial) {
		list, dict := value.NewList(), value.NewDict()
		for range tr.IntN(6) {
			list.Append(tr.small())
			dict.Set(tr.small(), tr.small())
		}
		bound := func() value.Value { return oneOf(tr, tr.small(), value.Value(value.None)) }
		sequence, low, high, step := oneOf[value.Value](tr, list, value.NewTuple(list.Items...), tr.text(6, "abcé"), value.Bytes("abc")), bound(), bound(), bound()
		result, err := Slice(sequence, low, high, step)
		tr.note(value.Repr(sequence)+"["+strings.Join(value.Texts([]value.Value{low, high, step}), ":")+"]", result, err)
		tr.note(value.Repr(sequence)+"["+value.Repr(low)+"]", Index(sequence, low), nil)

		pairs := value.NewList(value.NewTuple(tr.small(), tr.small()))
		tr.call(dict, tr.word("get|setdefault|update|keys|values|items|copy|clear|fromkeys"),
			[]value.Value{oneOf(tr, tr.small(), value.Value(pairs)), tr.small()}[:tr.IntN(3)]...)
		tr.call(dict, "pop", []value.Value{tr.small(), tr.small()}[:tr.IntN(3)]...)
		tr.call(list, tr.word("append|extend|insert|pop|remove|index|count|sort|reverse|copy|clear"),
			[]value.Value{oneOf(tr, tr.small(), value.Value(pairs)), tr.small(), tr.small()}[:tr.IntN(4)]...)
	})
}
