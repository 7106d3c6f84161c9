package grains

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
)

// FullName returns the machine's name with its domain, from /etc/hosts or else from DNS.
func FullName(ctx context.Context, view host.View, id string) string {
	m := machine{ctx: ctx, view: view, id: id, mayAskDNS: true}
	return m.resolveName()
}

// hostsLines returns the words of each line of /etc/hosts that lists a name.
func (m *machine) hostsLines(name string) [][]string {
	var lines [][]string
	for line := range strings.Lines(m.read("/etc/hosts")) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) > 1 && slices.ContainsFunc(words[1:], func(word string) bool { return strings.EqualFold(word, name) }) {
			lines = append(lines, words)
		}
	}
	return lines
}

// localName returns the best name that needs no DNS, and whether DNS could not improve on it.
func (m *machine) localName() (name string, certain bool) {
	name = Hostname(m.view, m.id)
	if system := m.view.System(); name != system.Hostname {
		return m.id, true
	}
	lines := m.hostsLines(name)
	if len(lines) == 0 {
		return name, strings.Contains(name, ".")
	}
	names := lines[0][1:]
	if strings.HasPrefix(names[0], "localhost") {
		// A machine that is listed as an alias of localhost is not called that.
		names = append(slices.DeleteFunc(names, func(alias string) bool { return !strings.HasPrefix(alias, name+".") }), name)
	}
	return names[max(slices.IndexFunc(names, func(alias string) bool { return strings.Contains(alias, ".") }), 0)], true
}

func (m *machine) resolveName() string {
	name, certain := m.localName()
	if !certain {
		if canonical := m.ask("CNAME", name); len(canonical) > 0 {
			return canonical[0]
		}
	}
	return name
}

// ask takes a failure of DNS as no answer, as Salt does.
func (m *machine) ask(record, name string) []string {
	if !m.mayAskDNS {
		return nil
	}
	records, err := m.view.LookupDNS(m.ctx, host.Question{Type: record, Name: name})
	if err != nil {
		return nil
	}
	for i := range records {
		records[i] = strings.TrimSuffix(records[i], ".")
	}
	return records
}

func (m *machine) shortName(grains *value.Dict) {
	name, _ := m.localName()
	short, _, _ := strings.Cut(name, ".")
	grains.With("host", value.Str(short))
}

func (m *machine) fullName(grains *value.Dict) {
	name := m.resolveName()
	_, domain, _ := strings.Cut(name, ".")
	grains.With("fqdn", value.Str(name)).With("domain", value.Str(domain))
}

func (m *machine) ownAddresses(grains *value.Dict) {
	name := m.resolveName()
	var four, six []string
	for _, words := range m.hostsLines(name) {
		if address, err := netip.ParseAddr(words[0]); err == nil && address.Is4() {
			four = append(four, words[0])
		} else if err == nil {
			six = append(six, words[0])
		}
	}
	switch {
	case four != nil || six != nil:
	case m.view.RunMode().IsOffline():
		for _, address := range m.outerAddresses() {
			four = append(four, address.String())
		}
	case m.mayAskDNS:
		four, six = m.ask("A", name), m.ask("AAAA", name)
	default:
		return
	}
	grains.With("fqdn_ip4", sortedSet(four)).With("fqdn_ip6", sortedSet(six))
}

func (m *machine) outerAddresses() []netip.Addr {
	links, _ := m.view.Interfaces()
	return slices.DeleteFunc(append(Addresses(links, false), Addresses(links, true)...), func(address netip.Addr) bool {
		return address.IsLoopback() || address.IsLinkLocalUnicast()
	})
}

func (m *machine) reverseNames(grains *value.Dict) {
	var names []string
	switch {
	case !m.settings.FQDNs:
	case m.view.RunMode().IsOffline():
		names = []string{m.resolveName()}
	case m.mayAskDNS:
		for _, address := range m.outerAddresses() {
			names = append(names, m.ask("PTR", address.String())...)
		}
	default:
		return
	}
	grains.With("fqdns", sortedSet(names))
}

func sortedSet(texts []string) *value.List {
	slices.Sort(texts)
	return value.Strings(slices.Compact(texts))
}
