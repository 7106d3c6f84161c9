// Package ipaddr reads, prints and classifies IP addresses as Python's ipaddress does.
package ipaddr

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math/big"
	"math/bits"
	"net/netip"
	"strconv"
	"strings"
)

// ParseInterface is ip_interface: an address, then perhaps a slash and a length, netmask or hostmask.
func ParseInterface(text string) (netip.Prefix, error) {
	host, mask, masked := strings.Cut(text, "/")
	addr, err := netip.ParseAddr(host)
	length := addr.BitLen()
	if masked {
		length = maskLength(mask, addr.Is4())
	}
	if prefix := netip.PrefixFrom(addr, length); err == nil && prefix.IsValid() {
		return prefix, nil
	}
	return netip.Prefix{}, fmt.Errorf("%q is not an IP address or network", text)
}

// ParseNetwork is ip_network, which refuses an address with host bits.
func ParseNetwork(text string) (netip.Prefix, error) {
	prefix, err := ParseInterface(text)
	if err == nil && prefix != prefix.Masked() {
		return netip.Prefix{}, fmt.Errorf("%s has host bits set; the network is %s", text, FormatPrefix(prefix.Masked()))
	}
	return prefix, err
}

// maskLength returns the length that mask stands for, or -1.
func maskLength(mask string, dottedAllowed bool) int {
	if length, err := strconv.ParseUint(mask, 10, 8); err == nil {
		return int(length)
	}
	if dotted, err := netip.ParseAddr(mask); err == nil && dotted.Is4() && dottedAllowed {
		number := binary.BigEndian.Uint32(dotted.AsSlice())
		for _, netmask := range []uint32{number, ^number} {
			if ones := bits.OnesCount32(netmask); ones+bits.TrailingZeros32(netmask) == 32 {
				return ones
			}
		}
	}
	return -1
}

// Format is str() of an address. Python writes the IPv4 part of a mapped address in hexadecimal.
func Format(addr netip.Addr) string {
	if !addr.Is4In6() {
		return addr.String()
	}
	number := binary.BigEndian.Uint32(addr.Unmap().AsSlice())
	return fmt.Sprintf("::ffff:%x:%x", number>>16, number&0xffff)
}

// FormatPrefix is str() of an interface or network.
func FormatPrefix(prefix netip.Prefix) string {
	return Format(prefix.Addr()) + "/" + strconv.Itoa(prefix.Bits())
}

// Size returns the number of addresses in the network.
func Size(prefix netip.Prefix) *big.Int {
	return new(big.Int).Lsh(big.NewInt(1), uint(prefix.Addr().BitLen()-prefix.Bits()))
}

// Hosts yields the usable addresses: all of a network of one or two, and otherwise neither the
// network's own address nor IPv4's broadcast address.
func Hosts(prefix netip.Prefix) iter.Seq[netip.Addr] {
	return func(yield func(netip.Addr) bool) {
		addr := prefix.Masked().Addr()
		small := addr.BitLen()-prefix.Bits() <= 1
		if !small {
			addr = addr.Next()
		}
		for ; prefix.Contains(addr); addr = addr.Next() {
			if broadcast := !small && addr.Is4() && !prefix.Contains(addr.Next()); broadcast || !yield(addr) {
				return
			}
		}
	}
}

// Class is a kind of address, written as the networks that make it up.
type Class string

// The classes, as in Python 3.11.
const (
	Private Class = "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/29 192.0.0.170/31 " +
		"192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 " +
		"::/127 100::/64 2001::/23 2001:db8::/32 fc00::/7 fe80::/10"
	Reserved    Class = "240.0.0.0/4 ::/3 4000::/2 8000::/2 c000::/3 e000::/4 f000::/5 f800::/6 fe00::/9"
	Loopback    Class = "127.0.0.0/8 ::1/128"
	LinkLocal   Class = "169.254.0.0/16 fe80::/10"
	SiteLocal   Class = "fec0::/10"
	Multicast   Class = "224.0.0.0/4 ff00::/8"
	Unspecified Class = "0.0.0.0/32 ::/128"
)

// Contains reports whether addr is of the class.
func (c Class) Contains(addr netip.Addr) bool {
	if c == Private {
		addr = addr.Unmap()
	}
	for network := range strings.FieldsSeq(string(c)) {
		if netip.MustParsePrefix(network).Contains(addr.WithZone("")) {
			return true
		}
	}
	return false
}
