package ipset

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/minion"
	"gosalt/internal/py/ipaddr"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
	"gosalt/modules/network"
)

// Entry is an element, such as 192.0.2.1,tcp:80, and its options.
type Entry struct {
	element string
	options []string
}

func (e *Entry) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	words, err := shellwords.Split(text)
	if err != nil {
		return err
	}
	words = append(words, "")
	*e = Entry{words[0], words[1:max(1, len(words)-1)]}
	return errors.Join(sysconf.OneWord("an entry", e.element), checkWords(words))
}

func checkWords(words []string) error {
	if slices.ContainsFunc(words, func(word string) bool { return strings.ContainsAny(word, "\"\r\n") }) {
		return errors.New("ipset takes neither a double quote nor a line break within a word")
	}
	return nil
}

// parseEntry reads a listed entry, whose comment is last and has no escapes.
func parseEntry(text string) Entry {
	text, comment, hasComment := strings.Cut(text, ` comment "`)
	element, rest := sysconf.CutWord(text)
	entry := Entry{element, strings.Fields(rest)}
	if hasComment {
		comment, rest, _ = strings.Cut(comment, `"`)
		entry.options = slices.Concat(entry.options, []string{"comment", comment}, strings.Fields(rest))
	}
	return entry
}

func (e Entry) String() string {
	words := slices.Concat([]string{e.element}, e.options)
	if at := slices.Index(e.options, "comment"); at >= 0 && at+2 < len(words) {
		words[at+2] = `"` + words[at+2] + `"`
	}
	return strings.Join(words, " ")
}

func (e Entry) option(name string) string {
	if at := slices.Index(e.options, name); at >= 0 && at+1 < len(e.options) {
		return e.options[at+1]
	}
	return ""
}

// satisfies compares the options that last. A timeout and the counters run on by themselves.
func (e Entry) satisfies(wanted Entry) bool {
	sameComment := wanted.option("comment") == "" || wanted.option("comment") == e.option("comment")
	return sameComment && slices.Contains(e.options, "nomatch") == slices.Contains(wanted.options, "nomatch")
}

// errForeign marks an element that only ipset can read, such as a host name.
var errForeign = errors.New("only ipset can read it")

// most bounds the elements that one entry stands for. It is the default capacity of a set.
const most = 1 << 16

// elements returns what ipset stores for an element, spelt as it lists them.
func (s Set) elements(env *minion.Env, element string) ([]string, error) {
	_, kinds, _ := strings.Cut(s.Type, ":")
	parts := strings.Split(element, ",")
	if len(parts) != strings.Count(kinds, ",")+1 {
		if s.Type == "bitmap:ip,mac" {
			return nil, errForeign
		}
		return nil, fmt.Errorf("%s does not fit a set of the type %s", element, s.Type)
	}
	all := []string{""}
	for i, kind := range strings.Split(kinds, ",") {
		choices, err := s.expand(env, kind, parts[i])
		if err != nil {
			return nil, err
		}
		if len(all)*len(choices) > most {
			return nil, errForeign
		}
		var longer []string
		for _, start := range all {
			for _, choice := range choices {
				longer = append(longer, strings.TrimPrefix(start+","+choice, ","))
			}
		}
		all = longer
	}
	return all, nil
}

func (s Set) expand(env *minion.Env, kind, part string) ([]string, error) {
	switch kind {
	case "ip", "net":
		return s.addresses(part, kind == "net")
	case "port":
		return s.ports(env, part)
	case "mac":
		return []string{strings.ToUpper(part)}, nil
	case "mark":
		if mark, err := strconv.ParseUint(part, 0, 32); err == nil {
			return []string{fmt.Sprintf("0x%08x", mark)}, nil
		}
		return nil, errForeign
	}
	return []string{part}, nil
}

// addresses splits an address, a network or a range into the largest networks, or else into single addresses.
func (s Set) addresses(part string, networks bool) (texts []string, err error) {
	first, last, err := bounds(part)
	if err != nil {
		return nil, err
	}
	if family, has := s.option("family"); has && first.Is6() != (family == "inet6") {
		return nil, fmt.Errorf("%s is not of the set's family, %s", part, family)
	}
	digits, _ := s.option("netmask")
	length, err := strconv.Atoi(digits)
	if err != nil {
		length = first.BitLen()
	}
	for first.IsValid() && !last.Less(first) && len(texts) <= most {
		block := netip.PrefixFrom(first, length).Masked()
		for networks && block.Bits() > 0 {
			wider := netip.PrefixFrom(first, block.Bits()-1).Masked()
			if wider.Addr() != first || last.Less(lastOf(wider)) {
				break
			}
			block = wider
		}
		if networks && !block.IsSingleIP() {
			texts = append(texts, block.String())
		} else {
			texts = append(texts, block.Addr().String())
		}
		first = lastOf(block).Next()
	}
	return texts, nil
}

func bounds(part string) (first, last netip.Addr, err error) {
	if prefix, err := ipaddr.ParseInterface(part); err == nil {
		return prefix.Masked().Addr(), lastOf(prefix), nil
	}
	from, to, _ := strings.Cut(part, "-")
	first, errFirst := netip.ParseAddr(from)
	last, errLast := netip.ParseAddr(to)
	switch {
	case errFirst == nil && errLast == nil && first.Is4() && last.Is4() && !last.Less(first):
		return first, last, nil
	case strings.Trim(part, "0123456789./-") == "":
		return first, last, fmt.Errorf("%s is not an address, a network or a range", part)
	}
	return first, last, errForeign
}

func lastOf(prefix netip.Prefix) netip.Addr {
	octets := prefix.Addr().AsSlice()
	for bit := max(0, prefix.Bits()); bit < len(octets)*8; bit++ {
		octets[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ := netip.AddrFromSlice(octets)
	return last
}

func (s Set) ports(env *minion.Env, part string) (texts []string, err error) {
	protocol, span, found := strings.Cut(part, ":")
	if !found {
		protocol = "tcp"
		span = part
	}
	from, to, isRange := strings.Cut(network.Port(env, span), "-")
	if !isRange {
		to = from
	}
	first, errFirst := strconv.ParseUint(network.Port(env, from), 10, 16)
	last, errLast := strconv.ParseUint(network.Port(env, to), 10, 16)
	hasPorts := slices.Contains([]string{"tcp", "udp", "sctp", "udplite"}, protocol)
	if errFirst != nil || errLast != nil || last < first || !hasPorts {
		return nil, errForeign
	}
	protocol += ":"
	if s.Type == "bitmap:port" {
		protocol = ""
	}
	for port := first; port <= last; port++ {
		texts = append(texts, protocol+strconv.FormatUint(port, 10))
	}
	return texts, nil
}
