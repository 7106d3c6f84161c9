package ifupdown

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/modules/kit/sysconf"
)

func FuzzEditing(f *testing.F) {
	f.Add("auto lo eth0\r\niface eth0 inet static\r\n address 192.0.2.1\r\n# end")
	f.Add("mtu 9\nsource-directory .\nmapping eth0\n map a \\\n b\n" +
		"iface eth0\nallow-hotplug eth0\niface lo inet loopback")
	system, err := image.Builtin("debian")
	require.NoError(f, err)
	wanted := Interface{Name: "eth0", Auto: true, Stanzas: []Stanza{{"inet", "dhcp", []Option{{"mtu", "1400"}}}}}
	f.Fuzz(func(t *testing.T, text string) {
		assert.Equal(t, text, render(parse(text)))
		machine := overlay.New(image.New(system), overlay.Options{})
		require.NoError(t, sysconf.Put(machine, MainFile, text+"\n\n"))
		config, err := Read(machine)
		if err != nil {
			return
		}
		loopback := config.Interface("lo")
		require.NoError(t, config.Set(wanted, ""))
		require.NoError(t, config.Save(machine))
		config, err = Read(machine)
		require.NoError(t, err)
		assert.True(t, wanted.SameLink(config.Interface("eth0")))
		assert.Equal(t, loopback, config.Interface("lo"))
	})
}
