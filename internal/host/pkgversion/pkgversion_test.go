package pkgversion

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func assertRising(t *testing.T, order Order, versions ...string) {
	for i, a := range versions {
		for j, b := range versions {
			assert.Equal(t, cmp.Compare(i, j), order(a, b), "%q against %q", a, b)
		}
	}
}

func TestOrder(t *testing.T) {
	assertRising(t, Deb, "", "1.0~rc1", "1.0", "1.0-1", "1.0a", "1.0+b1", "1.0-1-1", "1.9", "1.10", "v1.2", "v1.10.3", "1:0.5")
	assertRising(t, RPM, "", "1.0~rc1-1", "1.0-1", "1.0-2.el9", "1.0^git1-1", "1.0a-1", "1.0.1-1", "1.9-1", "1.10-1", "1:0.5-1")
	assert.Zero(t, Deb("0:1.0-0", "1.00"))
	assert.Zero(t, RPM("1.0", "1.0-7"))
}

func TestCondition(t *testing.T) {
	for text, first := range map[string]string{
		"": "1:0.5", "2.0-1": "2.0-1", "= 2.0-1": "2.0-1", "2.0": "", "1.*": "1.10-1", "0.5": "1:0.5", "2:0.5": "",
		">=1.9": "1:0.5", ">=1.9, <<2": "1.10-1", "<=1.9-1": "1.9-1", "!=0.5": "2.0-1", ">1:0.5": "",
	} {
		condition, err := ParseCondition(text)
		require.NoError(t, err)
		assert.Equal(t, first, condition.First(Deb, "1:0.5", "2.0-1", "1.10-1", "1.9-1"), text)
		assert.NotEmpty(t, condition.Example(Deb), text)
	}
	for _, text := range []string{"=>1", ">=", "1 2", "1,", "1/unstable"} {
		_, err := ParseCondition(text)
		assert.Error(t, err, text)
	}
}

func FuzzCondition(f *testing.F) {
	f.Add(">=1:2.0-1, <3*")
	f.Fuzz(func(t *testing.T, text string) {
		condition, err := ParseCondition(text)
		if err != nil {
			return
		}
		again, err := ParseCondition(condition.String())
		require.NoError(t, err)
		assert.Equal(t, condition.Example(Deb), again.Example(Deb))
		assert.Equal(t, condition.Example(RPM), again.Example(RPM))
	})
}
