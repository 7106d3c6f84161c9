package docker

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/value"
)

// ports are exposed ones, each as 80/tcp.
type ports []string

func (p *ports) DecodeArg(given value.Value) (err error) {
	*p, err = each(given, "", expandPorts)
	return err
}

func (ports) read(inspected value.Value) []string { return converted(plain(inspected), keyOf) }

// expandPorts reads a port or a range, perhaps with a protocol.
func expandPorts(written string) ([]string, error) {
	span, protocol, _ := strings.Cut(strings.ToLower(written), "/")
	protocol = cmp.Or(protocol, "tcp")
	from, to, _ := strings.Cut(span, "-")
	first, errFirst := strconv.ParseUint(from, 10, 16)
	last, errLast := strconv.ParseUint(cmp.Or(to, from), 10, 16)
	if errFirst != nil || errLast != nil || first > last || !slices.Contains([]string{"tcp", "udp", "sctp"}, protocol) {
		return nil, fmt.Errorf("%q is no port such as 80, 53/udp or 8000-8009", written)
	}
	var all []string
	for port := first; port <= last; port++ {
		all = append(all, fmt.Sprintf("%d/%s", port, protocol))
	}
	return all, nil
}

// bindings are published ports, each as ADDRESS:HOSTPORT:80/tcp. The first two may be empty.
type bindings []string

func (b *bindings) DecodeArg(given value.Value) (err error) {
	written := value.NewList()
	for _, member := range members(given) {
		if _, isMapping := member.(*value.Dict); !isMapping {
			written.Append(member)
		}
		for _, entry := range entriesOf(member) {
			for _, outside := range hostSides(entry.Value) {
				written.Append(value.Str(outside + ":" + value.Text(entry.Key)))
			}
		}
	}
	*b, err = each(written, "", expandBinding)
	return err
}

// hostSides reads what Docker's Python library maps a container's port to: nothing, a port, an address with a
// port, or a list of these.
func hostSides(given value.Value) []string {
	items := itemsOf(given)
	if len(items) == 0 {
		return []string{textAt(given, "")}
	}
	if address, err := netip.ParseAddr(value.Text(items[0])); err == nil {
		return []string{address.String() + ":" + strings.Join(plain(value.NewList(items[1:]...)), "")}
	}
	var all []string
	for _, item := range items {
		all = append(all, hostSides(item)...)
	}
	return all
}

// cutLast splits at the last colon, since an IPv6 address has more.
func cutLast(written string) (before, last string) {
	at := strings.LastIndex(written, ":")
	return written[:max(at, 0)], written[at+1:]
}

func expandBinding(written string) ([]string, error) {
	rest, inside := cutLast(written)
	address, outside := cutLast(rest)
	address = strings.Trim(address, "[]")
	if _, err := netip.ParseAddr(address); address != "" && err != nil {
		return nil, fmt.Errorf("%q does not start with an IP address", written)
	}
	insidePorts, err := expandPorts(inside)
	if err != nil {
		return nil, err
	}
	outsidePorts := make([]string, len(insidePorts))
	if outside != "" {
		if outsidePorts, err = expandPorts(outside); err != nil {
			return nil, err
		}
	}
	if len(outsidePorts) != len(insidePorts) {
		return nil, fmt.Errorf("the ranges of %q differ in length", written)
	}
	var all []string
	for i, port := range insidePorts {
		number, _, _ := strings.Cut(outsidePorts[i], "/")
		all = append(all, binding(address, number, port))
	}
	return all, nil
}

func binding(address, outside, inside string) string {
	if strings.Contains(address, ":") {
		address = "[" + address + "]"
	}
	return address + ":" + outside + ":" + inside
}

func (bindings) read(inspected value.Value) []string {
	var all []string
	for _, entry := range entriesOf(inspected) {
		for _, outside := range itemsOf(entry.Value) {
			all = append(all, binding(textAt(outside, "HostIp"), textAt(outside, "HostPort"), value.Text(entry.Key)))
		}
	}
	return all
}
