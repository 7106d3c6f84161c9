package posix

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
)

// Defaults holds the settings of useradd and groupadd.
type Defaults map[string]string

// ReadDefaults takes a file that it cannot read for an empty one.
func ReadDefaults(view host.FileView) Defaults {
	settings := Defaults{}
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

// Number reads a setting that may be octal.
func (d Defaults) Number(name string, otherwise int) int {
	if number, err := strconv.ParseInt(d[name], 0, 0); err == nil {
		return int(number)
	}
	return otherwise
}

// OwnGroups reports whether a group of the same name comes and goes with each user.
func (d Defaults) OwnGroups() bool { return strings.EqualFold(d["USERGROUPS_ENAB"], "yes") }

// Home returns the one that a new user gets.
func (d Defaults) Home(user host.NewUser) string {
	return cmp.Or(user.Home, cmp.Or(d["HOME"], "/home")+"/"+user.Name)
}

// Shadow returns a new user's entry. A system account's password does not age.
func (d Defaults) Shadow(user host.NewUser) host.Shadow {
	if user.System {
		d = nil
	}
	return host.Shadow{
		Name: user.Name, Password: "!", LastChange: Today(), Expire: -1, Inactive: d.Number("INACTIVE", -1),
		Min: d.Number("PASS_MIN_DAYS", -1), Max: d.Number("PASS_MAX_DAYS", -1), Warn: d.Number("PASS_WARN_AGE", -1),
	}
}

// Today counts the days since 1970.
func Today() int { return int(time.Now().Unix() / (24 * 60 * 60)) }

// IDRange returns the bounds for new IDs of a kind, which is UID or GID.
func (d Defaults) IDRange(kind string, system bool) (low, high int) {
	low = d.Number(kind+"_MIN", 1000)
	if system {
		return d.Number("SYS_"+kind+"_MIN", 101), d.Number("SYS_"+kind+"_MAX", low-1)
	}
	return low, d.Number(kind+"_MAX", 60000)
}

// FreeID picks the ID above the highest in use, or for the system the one below the lowest.
// At the end of the range it picks the first gap.
func (d Defaults) FreeID(kind string, system bool, used []int) int {
	low, high := d.IDRange(kind, system)
	used = slices.DeleteFunc(slices.Clone(used), func(id int) bool { return id < low || id > high })
	if system {
		return nextID(used, high, low, -1, slices.Min)
	}
	return nextID(used, low, high, 1, slices.Max)
}

func nextID(used []int, first, last, step int, furthest func([]int) int) int {
	if len(used) > 0 && furthest(used) != last {
		return furthest(used) + step
	}
	for slices.Contains(used, first) {
		first += step
	}
	return first
}
