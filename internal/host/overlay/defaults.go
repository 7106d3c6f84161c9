package overlay

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
)

// defaults holds the settings of useradd and groupadd.
type defaults map[string]string

func readDefaults(view host.FileView) defaults {
	settings := defaults{}
	for _, path := range []host.Path{"/etc/login.defs", "/etc/default/useradd"} {
		text, _ := host.ReadFile(view, path)
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, "#") {
				continue
			}
			if words := strings.Fields(strings.Replace(line, "=", " ", 1)); len(words) > 1 {
				settings[words[0]] = strings.Trim(words[1], `"`)
			}
		}
	}
	return settings
}

func (d defaults) number(name string, otherwise int) int {
	if number, err := strconv.ParseInt(d[name], 0, 0); err == nil {
		return int(number)
	}
	return otherwise
}

func (d defaults) ownGroups() bool { return strings.EqualFold(d["USERGROUPS_ENAB"], "yes") }

func (d defaults) home(user string) string { return cmp.Or(d["HOME"], "/home") + "/" + user }

// idRange returns the bounds for new IDs of a kind, which is UID or GID.
func (d defaults) idRange(kind string, system bool) (low, high int) {
	low, high = d.number(kind+"_MIN", 1000), d.number(kind+"_MAX", 60000)
	if system {
		return d.number("SYS_"+kind+"_MIN", 101), d.number("SYS_"+kind+"_MAX", low-1)
	}
	return low, high
}

// freeID picks the ID above the highest in use, or for the system the one below the lowest.
// At the end of the range it picks the first gap.
func (d defaults) freeID(kind string, system bool, used []int) int {
	first, last := d.idRange(kind, system)
	used = slices.DeleteFunc(slices.Clone(used), func(id int) bool { return id < first || id > last })
	step, furthest := 1, slices.Max[[]int]
	if system {
		first, last, step, furthest = last, first, -1, slices.Min[[]int]
	}
	if len(used) > 0 && furthest(used) != last {
		return furthest(used) + step
	}
	for slices.Contains(used, first) {
		first += step
	}
	return first
}
