package pyyaml

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

func TestCensus(t *testing.T) {
	for text, want := range map[string]int{
		"a: [1,2,3]":                           5,
		`{"a":1,"b":[2]}`:                      5,
		"- a\n- - b\n":                         3,
		"a: x, y [z] - it's\nb: [1]":           5,
		`a: ["1,\",2", '3,'',4'] # 5, 6: 7`:    4,
		"- a: |\n    [1,2]\n\n    - x\n  b: 1": 5,
		"a: &x !!seq [1,2]":                    4,
	} {
		var count census
		for line := range strings.SplitSeq(text, "\n") {
			count.addLine(line)
		}
		assert.Equal(t, want, count.values, text)
		assert.GreaterOrEqual(t, mostValues(text), want, text)
	}
}

func TestTooManyValues(t *testing.T) {
	_, err := Load(&diag.Source{Name: "f", Text: "a: 1\nb: [" + strings.Repeat("1,", value.MaxValues) + "]"}, Salt)
	assert.ErrorIs(t, err, value.ErrTooMany)
	assert.Equal(t, "f:2", diag.Split(err)[0].Pos.String())

	_, err = Load(&diag.Source{Text: "a: |\n  " + strings.Repeat("1,", value.MaxValues+1)}, Salt)
	assert.NoError(t, err)
}
