package iptables

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
)

func newEnv(t testing.TB) *minion.Env {
	system, err := image.Builtin("debian")
	require.NoError(t, err)
	return (&minion.Env{Memory: &minion.Memory{}}).On(overlay.New(image.New(system), overlay.Options{}))
}

func TestMeaning(t *testing.T) {
	env := newEnv(t)
	key := func(text string) string { return meaningOf(env, "ipv4", text).key }
	for written, listed := range map[string]string{
		"-j REJECT":                                  "-j REJECT --reject-with icmp-port-unreachable",
		"-p tcp ! --syn":                             "-p tcp -m tcp ! --tcp-flags FIN,SYN,RST,ACK SYN",
		"-m mark --mark 10 -j MARK --set-mark 3":     "-m mark --mark 0xa -j MARK --set-xmark 0x3/0xffffffff",
		"-m limit --limit 120/minute":                "-m limit --limit 2/sec",
		"-p icmp --icmp-type ping":                   "-p icmp -m icmp --icmp-type 8",
		"-m owner --uid-owner root --gid-owner root": "-m owner --uid-owner 0 --gid-owner 0",
		"-p udp --dport 1024:":                       "-p udp -m udp --dport 1024:65535",
		"-j DNAT --to 10.0.0.1":                      "-j DNAT --to-destination 10.0.0.1",
	} {
		assert.Equal(t, key(listed), key(written))
	}
	for one, other := range map[string]string{
		"! -s 0.0.0.0/0 -j DROP":                 "-j DROP",
		"-m mark --mark 1":                       "-m connmark --mark 1",
		"-m mark --mark 1 -m connmark --mark 2":  "-m connmark --mark 1 -m mark --mark 2",
		"-p tcp --dport 22":                      "-p tcp --sport 22",
		"-m comment --comment '!' -s 10.0.0.1":   "-m comment --comment '!' ! -s 10.0.0.1",
		"-j LOG --log-prefix '-m' --log-level 3": "-j LOG --log-prefix '-m'",
	} {
		assert.NotEqual(t, key(one), key(other))
	}
}

func FuzzListing(f *testing.F) {
	f.Add("*filter\n:INPUT DROP [1:2]\n[3:4] -A INPUT ! -s 10.0.0.1,10.0.0.2 " +
		"-m comment --comment \"it\\'s\" -m limit --limit 5/\nCOMMIT\n")
	env := newEnv(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, chain := range parseChains(text) {
			for _, line := range chain.Rules {
				meaningOf(env, "ipv4", line)
				describeRule(line)
				rule, err := ParseRule(line)
				if err != nil || !utf8.ValidString(line) || strings.Contains(line, "\r") {
					continue
				}
				again, err := ParseRule(rule.String())
				require.NoError(t, err)
				assert.True(t, slices.Equal(rule, again), "%q became %q", rule, again)
			}
		}
	})
}
