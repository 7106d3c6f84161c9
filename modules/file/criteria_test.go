package file

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func TestSizeRange(t *testing.T) {
	for text, want := range map[value.Str]sizeRange{"10": {10, 10}, "2k": {2048, 3071}, "-1.5M": {0, 1572864}, "+3b": {3, math.Inf(1)}} {
		var got sizeRange
		require.NoError(t, got.DecodeArg(text))
		assert.Equal(t, want, got, text)
	}
}

func TestAgeLimit(t *testing.T) {
	for text, want := range map[value.Str]ageLimit{"2": {172800, false}, "-1h 30m": {5400, true}, "+1w1": {691200, false}} {
		var got ageLimit
		require.NoError(t, got.DecodeArg(text))
		assert.Equal(t, want, got, text)
	}
}

func FuzzCriteria(f *testing.F) {
	for _, seed := range []string{"", "+", "10k", "-1w2d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := new(sizeRange).DecodeArg(value.Str(text)); err != nil {
			assert.ErrorContains(t, err, "is not a size")
		}
		if err := new(ageLimit).DecodeArg(value.Str(text)); err != nil {
			assert.ErrorContains(t, err, "is not an age")
		}
	})
}
