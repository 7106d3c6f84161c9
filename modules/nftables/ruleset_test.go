package nftables

import (
	"testing"

	"github.com/stretchr/testify/require"

	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
)

func FuzzRuleset(f *testing.F) {
	f.Add("table ip t { # handle 1\n\tchain c { # handle 2\n\t\ttype filter; policy drop;\n" +
		"\t\tcounter tcp dport { 1, 2-x } # handle 3\n\t}\n}\n")
	system, err := image.Builtin("debian")
	require.NoError(f, err)
	env := (&minion.Env{Memory: &minion.Memory{}}).On(overlay.New(image.New(system), overlay.Options{}))
	f.Fuzz(func(_ *testing.T, text string) {
		parseRuleset(text)
		meaning(env, text)
	})
}
