package ipset

import (
	"testing"

	"github.com/stretchr/testify/require"

	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
)

func FuzzListing(f *testing.F) {
	f.Add("create a hash:ip,port,net family inet netmask 24\n" +
		"add a 10.0.0.0/23,udp:1-2,255.255.255.1-255.255.255.255 comment \"x y\"\n")
	f.Add("create b hash:ip,mark netmask 99\nadd b ::1,5\ncreate c hash:mac\nadd c aa:bb comment \"")
	system, err := image.Builtin("debian")
	require.NoError(f, err)
	env := (&minion.Env{Memory: &minion.Memory{}}).On(overlay.New(image.New(system), overlay.Options{}))
	f.Fuzz(func(t *testing.T, text string) {
		for _, set := range parseSets(text) {
			for _, line := range set.Entries {
				elements, _ := set.elements(env, parseEntry(line).element)
				require.LessOrEqual(t, len(elements), most)
			}
		}
	})
}
