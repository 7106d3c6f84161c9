package target

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func sample() Node {
	return Node{
		ID:         "web1.lab",
		Grains:     value.NewDict().With("os", value.Str("Debian")).With("ipv4", value.Strings([]string{"10.1.2.3"})),
		Pillar:     value.Nest([]string{"app", "listen"}, value.Str("a:80")),
		Nodegroups: value.NewDict().With("webs", value.Strings([]string{"db1", "web*"})).With("loop", value.Str("N@loop")),
	}
}

func TestCompound(t *testing.T) {
	for expression, want := range map[string]bool{
		"web*": true, "G@os:debian": true, "G|@os|Deb*": true, "I@app:listen:a:80": true, "I@app:listen": true, "I@app:port": false,
		"S@10.1.0.0/16": true, "S@10.1.2.4": false, "N@webs": true, "L@a,web1.lab": true, `E@web\d`: true, "web* not G@os:Debian": false,
		"db* or web* and not db*": true, "( db* or web* ) and db*": false, "P@os:(ubuntu|deb)": true,
	} {
		matched, err := sample().Matches("compound", expression)
		require.NoError(t, err, expression)
		assert.Equal(t, want, matched, expression)
	}
	for _, expression := range []string{"", "a and", "( a", "a b", "N@loop", "E@(", "S@nowhere", "R@range"} {
		_, err := sample().Matches("compound", expression)
		assert.Error(t, err, expression)
	}
}

func TestJudgeLooksOnlyAtWhatIsKnown(t *testing.T) {
	node := sample()
	node.Pillar.With("__reclass__", value.NewDict().With("classes", value.Strings([]string{"system.nginx"})).With("applications", value.Strings([]string{"nginx"})))
	// The verdicts go from Everything to NameOnly.
	for expression, want := range map[string][]Verdict{
		"G@os:Debian and db*": {No, No, No, No}, "G@os:Debian or web*": {Yes, Yes, Yes, Yes}, "not G@os:Debian": {No, Maybe, Maybe, Maybe},
		"I@app:listen": {Yes, Yes, Maybe, Maybe}, "C@system.*": {Yes, Yes, Yes, Maybe}, "A@mysql and S@10.0.0.0/8": {No, No, No, Maybe},
	} {
		for known, verdict := range want {
			node.Known = Knowledge(known)
			got, err := node.Judge("compound", expression)
			require.NoError(t, err)
			assert.Equal(t, verdict, got, "%s with knowledge %d", expression, known)
		}
	}
}

func FuzzCompound(f *testing.F) {
	f.Add("( G@os:Deb* or I|@app|listen ) and not N@webs")
	f.Fuzz(func(t *testing.T, expression string) {
		matched, err := sample().Matches("compound", expression)
		negated, negatedErr := sample().Matches("compound", "not ( "+expression+" )")
		if err == nil && negatedErr == nil {
			assert.NotEqual(t, matched, negated)
		}
	})
}

func TestPatternsMatchKeys(t *testing.T) {
	for expression, want := range map[string]bool{
		"I@app:li*": true, "J@app:(listen|bind)": true, "I@app:p*": false, "J@app:port": false, "J@app:*:a": true,
	} {
		matched, err := sample().Matches("compound", expression)
		require.NoError(t, err, expression)
		assert.Equal(t, want, matched, expression)
	}
}

func TestBranchingTakesLinearTime(t *testing.T) {
	const levels = 45
	node := sample()
	node.Nodegroups.With("g0", value.Str("web*"))
	for level := range levels {
		node.Nodegroups.With(fmt.Sprint("g", level+1), value.Str(fmt.Sprintf("N@g%d and N@g%[1]d", level)))
	}
	matched, err := node.Matches("nodegroup", fmt.Sprint("g", levels))
	require.NoError(t, err)
	assert.True(t, matched)

	node.Pillar = value.Nest(slices.Repeat([]string{"a"}, levels), value.Str("x"))
	matched, err = node.Matches("pillar", strings.Repeat("a:", levels)+"y")
	require.NoError(t, err)
	assert.False(t, matched)
}
