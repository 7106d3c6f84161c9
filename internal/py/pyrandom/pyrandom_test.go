package pyrandom_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/py/pyrandom"
)

// The expected numbers were recorded from Python 3.11.

func TestBelow(t *testing.T) {
	r := pyrandom.FromInt(big.NewInt(42))
	assert.Equal(t, []int{1, 25, 604480356603}, []int{r.Below(10), r.Below(1000), r.Below(1 << 40)})
	r = pyrandom.FromText("web01")
	for range 2000 {
		r.Below(7)
	}
	assert.Equal(t, 753595, r.Below(1_000_000))
}

func TestSampleFromFewAndFromMany(t *testing.T) {
	items := make([]int, 100)
	for i := range items {
		items[i] = i
	}
	assert.Equal(t, []int{2, 0, 4}, pyrandom.Sample(pyrandom.FromText("a"), items[:5], 3))
	assert.Equal(t, []int{34, 64, 8}, pyrandom.Sample(pyrandom.FromText("a"), items, 3))
}
