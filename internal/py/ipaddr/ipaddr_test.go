package ipaddr_test

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/py/ipaddr"
)

func TestInterfacesAndTheirHosts(t *testing.T) {
	for _, c := range []struct {
		text, normal string
		hosts        []string
	}{
		{"192.0.2.1/255.255.255.252", "192.0.2.1/30", []string{"192.0.2.1", "192.0.2.2"}},
		{"192.0.2.1/0.0.0.1", "192.0.2.1/31", []string{"192.0.2.0", "192.0.2.1"}},
		{"255.255.255.255", "255.255.255.255/32", []string{"255.255.255.255"}},
		{"::FFFF:0.1.0.0/126", "::ffff:1:0/126", []string{"::ffff:1:1", "::ffff:1:2", "::ffff:1:3"}},
	} {
		prefix, err := ipaddr.ParseInterface(c.text)
		require.NoError(t, err)
		assert.Equal(t, c.normal, ipaddr.FormatPrefix(prefix))
		var hosts []string
		for host := range ipaddr.Hosts(prefix) {
			hosts = append(hosts, ipaddr.Format(host))
		}
		assert.Equal(t, c.hosts, hosts)
	}
}

func TestInvalidNetworks(t *testing.T) {
	for _, text := range []string{"", "host", "192.0.2.0/33", "192.0.2.0/255.0.255.0", "::/255.0.0.0", "192.0.2.1/24"} {
		_, err := ipaddr.ParseNetwork(text)
		assert.Error(t, err, text)
	}
}

func TestAMappedAddressIsAsPrivateAsItsIPv4Part(t *testing.T) {
	assert.True(t, ipaddr.Private.Contains(netip.MustParseAddr("::ffff:10.0.0.1")))
	assert.False(t, ipaddr.Private.Contains(netip.MustParseAddr("::ffff:100.64.0.1")))
}
