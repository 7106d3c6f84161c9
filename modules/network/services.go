package network

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/sysconf"
)

// Port returns the number of a service such as ssh. Any other text stays as it is.
func Port(env *minion.Env, service string) string { return number(env, "/etc/services", service) }

// Protocol is Port for a protocol such as tcp.
func Protocol(env *minion.Env, name string) string {
	name = strings.ToLower(name)
	builtIn := map[string]string{"icmp": "1", "tcp": "6", "udp": "17", "ipv6-icmp": "58", "icmpv6": "58"}
	if known, ok := builtIn[name]; ok {
		return known
	}
	return number(env, "/etc/protocols", name)
}

type numbered struct {
	number string
	names  []string
}

func parseNumbered(line string) numbered {
	line, _, _ = strings.Cut(line, "#")
	words := strings.Fields(line)
	if len(words) < 2 {
		return numbered{}
	}
	digits, _, _ := strings.Cut(words[1], "/")
	return numbered{digits, slices.Delete(words, 1, 2)}
}

func number(env *minion.Env, path host.Path, name string) string {
	if strings.Trim(name, "0123456789") == "" {
		return name
	}
	table, err := sysconf.Read(env, path, parseNumbered)
	if err != nil {
		return name
	}
	at := table.Index(func(entry *numbered) bool { return slices.Contains(entry.names, name) })
	if at < 0 {
		return name
	}
	return table.Lines[at].Entry.number
}

// MergePorts spells ports and ranges such as 80-90 in order, with neighbours joined. Other items come last.
func MergePorts(items []string) string {
	var ranges [][2]int
	var others []string
	for _, item := range items {
		from, to, _ := strings.Cut(item, "-")
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(cmp.Or(to, from))
		if errFirst != nil || errLast != nil {
			others = append(others, item)
		} else {
			ranges = append(ranges, [2]int{first, last})
		}
	}
	slices.SortFunc(ranges, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	var texts []string
	for i, span := range ranges {
		if i+1 < len(ranges) && ranges[i+1][0] <= span[1]+1 {
			ranges[i+1] = [2]int{span[0], max(span[1], ranges[i+1][1])}
		} else {
			texts = append(texts, fmt.Sprintf("%d-%d", span[0], span[1]))
		}
	}
	slices.Sort(others)
	return strings.Join(append(texts, slices.Compact(others)...), ",")
}
