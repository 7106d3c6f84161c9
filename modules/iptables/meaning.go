package iptables

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/minion"
	"gosalt/internal/py/ipaddr"
	"gosalt/modules/network"
)

// meaning is a rule in a form that the usual spellings of it share, iptables-save's among them. So a listing
// proves that a rule is there. It cannot prove that one is not: only iptables knows all its spellings.
type meaning struct {
	key     string
	options []option
}

type meanings map[[2]string]meaning

// meaningOf remembers its answers, since a chain is listed again after each change.
func meaningOf(env *minion.Env, family Family, text string) meaning {
	known := minion.Remember[meanings](env)
	if *known == nil {
		*known = meanings{}
	}
	found, ok := (*known)[[2]string{string(family), text}]
	if ok {
		return found
	}
	rule, err := ParseRule(text)
	if err != nil {
		return meaning{key: text}
	}
	found = speller{env, family}.meaning(rule)
	(*known)[[2]string{string(family), text}] = found
	return found
}

type index struct {
	rules  []string
	places map[string][]int
}

type indexes map[Address]index

// indexOf maps the key of each rule in a chain to its places. It is built anew only for other rules.
func indexOf(env *minion.Env, at Address, rules []string) map[string][]int {
	known := minion.Remember[indexes](env)
	if *known == nil {
		*known = indexes{}
	}
	if last := (*known)[at]; slices.Equal(last.rules, rules) {
		return last.places
	}
	places := map[string][]int{}
	for i, text := range rules {
		key := meaningOf(env, at.Family, text).key
		places[key] = append(places[key], i)
	}
	(*known)[at] = index{rules, places}
	return places
}

// mayBe is false if a listed rule is surely another.
func (m meaning) mayBe(listed meaning) bool {
	// iptables -C fails for a chain or a set that is gone, so it must not be asked about those.
	verbatim := []string{"jump", "goto", "match-set", "comment", "in-interface"}
	for _, name := range append(verbatim, "dport", "source", "destination") {
		own := get(m.options, name)
		isSure := slices.Contains(verbatim, name) || strings.Trim(own, "0123456789./") == ""
		// With multiport, --dport is short for --dports.
		if isSure && own != "" && own != get(listed.options, name, name+"s") {
			return false
		}
	}
	return true
}

type speller struct {
	env    *minion.Env
	family Family
}

func (s speller) meaning(rule Rule) meaning {
	given := rule.options()
	var options []option
	var matches []string
	for _, o := range given {
		o = s.respell(rename(o, get(given, "jump")))
		switch {
		case s.isImplied(o):
		case o.name == "match":
			matches = append(matches, o.value())
		default:
			options = append(options, o)
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return strings.Compare(a.name, b.name) })
	// Where two matches share an option, only their order tells which has which.
	distinct := slices.CompactFunc(slices.Clone(options), func(a, b option) bool { return a.name == b.name })
	if len(distinct) == len(options) {
		slices.Sort(matches)
	}
	var key strings.Builder
	key.WriteString(strings.Join(slices.Compact(matches), ","))
	for _, o := range options {
		key.WriteString("\x00" + strconv.FormatBool(o.negated) + " " + o.name + " " + o.value())
	}
	return meaning{key.String(), options}
}

// rename replaces an option that is short for another.
func rename(o option, target string) option {
	switch {
	case o.name == "syn":
		return option{o.negated, "tcp-flags", []string{"FIN,SYN,RST,ACK", "SYN"}}
	case o.name == "to":
		longer := map[string]string{"DNAT": "to-destination", "SNAT": "to-source", "REDIRECT": "to-ports"}
		o.name = cmp.Or(longer[target], o.name)
	case o.name == "set-mark" && !strings.Contains(o.value(), "/"):
		o.name = "set-xmark"
	case o.name == "match" && o.value() == "state":
		o.values = []string{"conntrack"}
	}
	return o
}

// isImplied knows what iptables-save adds or drops, because it goes without saying.
func (s speller) isImplied(o option) bool {
	if o.negated {
		return false
	}
	switch o.name + " " + o.value() {
	case "connlimit-mask 32":
		return s.family == "ipv4"
	case "connlimit-mask 128":
		return s.family == "ipv6"
	case "match tcp", "match udp", "match icmp", "match icmp6", "match sctp", "match dccp",
		// ip6tables takes 0.0.0.0/0 for any address too.
		"source 0.0.0.0/0", "destination 0.0.0.0/0", "source ::/0", "destination ::/0",
		"protocol all", "protocol 0", "in-interface +", "out-interface +", "dport 0:65535", "sport 0:65535",
		"reject-with icmp-port-unreachable", "reject-with icmp6-port-unreachable", "log-level 4",
		"limit 3/h", "limit-burst 5", "connlimit-saddr ", "nfmask 0xffffffff", "ctmask 0xffffffff",
		"name DEFAULT", "rsource ", "mask 255.255.255.255", "mask ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff":
		return true
	}
	return false
}

func (s speller) respell(o option) option {
	values := make([]string, len(o.values))
	for i, text := range o.values {
		values[i] = s.spell(o.name, text)
	}
	return option{o.negated, o.name, values}
}

func (s speller) spell(name, text string) string {
	switch name {
	case "source", "destination":
		if prefix, err := ipaddr.ParseInterface(text); err == nil {
			return prefix.Masked().String()
		}
	case "protocol":
		return network.Protocol(s.env, text)
	case "dport", "sport", "dports", "sports", "ports":
		return s.ports(text)
	case "ctstate", "ctstatus", "tcp-flags", "src-type", "dst-type", "pkt-type", "mac-source":
		flags := strings.Split(strings.Replace(strings.ToUpper(text), "ALL", "FIN,SYN,RST,PSH,ACK,URG", 1), ",")
		slices.Sort(flags)
		return strings.Join(flags, ",")
	case "icmp-type":
		return cmp.Or(icmpTypes()[strings.ToLower(text)], text)
	case "icmpv6-type":
		return cmp.Or(icmp6Types()[strings.ToLower(text)], text)
	case "log-level":
		levels := []string{"emerg", "alert", "crit", "error", "warning", "notice", "info", "debug"}
		if at := slices.Index(levels, strings.ToLower(text)); at >= 0 {
			return strconv.Itoa(at)
		}
	case "limit":
		return rate(text)
	case "mark", "set-xmark":
		return mark(text)
	case "uid-owner", "gid-owner":
		return s.owner(name, text)
	}
	return text
}

func (s speller) ports(text string) string {
	items := strings.Split(text, ",")
	for i, item := range items {
		low, high, isRange := strings.Cut(item, ":")
		items[i] = network.Port(s.env, cmp.Or(low, "0"))
		high = network.Port(s.env, cmp.Or(high, "65535"))
		if isRange && high != items[i] {
			items[i] += ":" + high
		}
	}
	return strings.Join(items, ",")
}

// rate uses the shortest unit in which the count is whole, by its initial.
func rate(text string) string {
	digits, unit, _ := strings.Cut(strings.ToLower(text), "/")
	count, err := strconv.Atoi(digits)
	at := strings.IndexByte("smhd", cmp.Or(unit, "s")[0])
	if err != nil || at < 0 {
		return text
	}
	for factors := []int{60, 60, 24}; at > 0 && count%factors[at-1] == 0; at-- {
		count /= factors[at-1]
	}
	return fmt.Sprintf("%d/%c", count, "smhd"[at])
}

func mark(text string) string {
	digits, maskDigits, _ := strings.Cut(text, "/")
	bits, errBits := strconv.ParseUint(digits, 0, 32)
	mask, errMask := strconv.ParseUint(cmp.Or(maskDigits, "0xffffffff"), 0, 32)
	if errBits != nil || errMask != nil {
		return text
	}
	return fmt.Sprintf("%#x/%#x", bits, mask)
}

func icmpTypes() map[string]string {
	return map[string]string{
		"echo-reply": "0", "pong": "0", "destination-unreachable": "3", "network-unreachable": "3/0",
		"host-unreachable": "3/1", "protocol-unreachable": "3/2", "port-unreachable": "3/3",
		"fragmentation-needed": "3/4", "source-quench": "4", "redirect": "5", "echo-request": "8", "ping": "8",
		"router-advertisement": "9", "router-solicitation": "10", "time-exceeded": "11", "ttl-exceeded": "11",
		"parameter-problem": "12", "timestamp-request": "13", "timestamp-reply": "14",
	}
}

func icmp6Types() map[string]string {
	return map[string]string{
		"destination-unreachable": "1", "packet-too-big": "2", "time-exceeded": "3", "ttl-exceeded": "3",
		"parameter-problem": "4", "echo-request": "128", "ping": "128", "echo-reply": "129", "pong": "129",
		"router-solicitation": "133", "router-advertisement": "134", "neighbour-solicitation": "135",
		"neighbor-solicitation": "135", "neighbour-advertisement": "136", "neighbor-advertisement": "136",
		"redirect": "137",
	}
}

func (s speller) owner(option, name string) string {
	if user, err := s.env.View().User(name); err == nil && option == "uid-owner" {
		return strconv.Itoa(user.UID)
	}
	if group, err := s.env.View().Group(name); err == nil && option == "gid-owner" {
		return strconv.Itoa(group.GID)
	}
	return name
}
