package target

import (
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
