package undo

import (
	"path"
	"slices"
	"strings"

	"gosalt/internal/host"
)

// What follows decides only whether a node that loses its controller takes its run back. A failed login always does.

// guardsAccess reports whether a file configures the firewall, the network, sshd, sudo or accounts.
func guardsAccess(file host.Path) bool {
	_, inEtc, _ := strings.Cut(string(file), "/etc/")
	return strings.Contains(string(file)+"/", "/.ssh/") || host.Path("/proc/sys/net").Holds(file) || hasAnyPrefix(inEtc,
		"ssh/", "sudo", "pam.d/", "security/", "passwd", "shadow", "group", "nsswitch.conf", "nologin", "hosts.allow", "hosts.deny",
		"network/", "netplan/", "NetworkManager/", "systemd/network/", "sysconfig/network", "sysconfig/iptables", "wireguard/",
		"iptables", "nftables", "ufw/", "firewalld/", "ferm/", "shorewall", "fail2ban/", "systemd/system/ssh")
}

func servesAccess(name host.UnitName) bool {
	return hasAnyPrefix(string(name), "ssh", "network", "systemd-networkd", "NetworkManager", "wg-quick", "openvpn",
		"iptables", "ip6tables", "netfilter", "nftables", "ufw", "firewalld", "ferm", "shorewall", "fail2ban")
}

// namesAccessTool takes an argument, which may be a line for a shell.
func namesAccessTool(argument string) bool {
	return slices.ContainsFunc(strings.Fields(argument), func(word string) bool {
		program := path.Base(word)
		return hasAnyPrefix(program, "iptables", "ip6tables") ||
			slices.Contains([]string{"nft", "ufw", "firewall-cmd", "ip", "ifup", "ifdown", "netplan", "nmcli", "networkctl"}, program)
	})
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
