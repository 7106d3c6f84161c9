package posix

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
)

// The shadow tools replace their files one by one: passwd, shadow, group, gshadow, subuid, subgid, though
// groupmod has passwd last. One that is killed leaves the later ones behind, which no tool then mends.

// entries are the lines of an account file, split at their colons.
type entries [][]string

func (e entries) named(name string) []string {
	if i := slices.IndexFunc(e, func(fields []string) bool { return fields[0] == name }); i >= 0 {
		return e[i]
	}
	return nil
}

func (e entries) without(name string) entries {
	return slices.DeleteFunc(e, func(fields []string) bool { return fields[0] == name })
}

func (e entries) String() string {
	var text strings.Builder
	for _, fields := range e {
		text.WriteString(strings.Join(fields, ":") + "\n")
	}
	return text.String()
}

func readEntries(view host.FileView, path host.Path) (entries, error) {
	data, err := host.ReadFile(view, path)
	var all entries
	for line := range strings.Lines(string(data)) {
		all = append(all, strings.Split(strings.TrimSuffix(line, "\n"), ":"))
	}
	return all, err
}

// editEntries leaves a machine that does without the file as it is.
func editEntries(h host.Host, path host.Path, edit func(entries) entries) error {
	all, err := readEntries(h, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	before := all.String()
	after := edit(all).String()
	if after == before {
		return nil
	}
	resolved, err := h.Resolve(path)
	if err != nil {
		return err
	}
	return h.PutFile(resolved, host.Bytes(after), host.Attrs{})
}

// MendUserFiles is AccountWriter.MendUser for a caller that holds the tools' lock.
func MendUserFiles(h host.Host, name string, added *host.NewUser) error {
	users, err := readEntries(h, "/etc/passwd")
	if err != nil {
		return err
	}
	switch {
	case users.named(name) == nil:
		err = dropUser(h, name)
	case added != nil:
		err = completeUser(h, *added)
	}
	if err != nil {
		return err
	}
	return mendGroupShadow(h, name)
}

// MendGroupFiles is AccountWriter.MendGroup for a caller that holds the tools' lock.
func MendGroupFiles(h host.Host, name string, oldGID *int) error {
	const groupsID, usersGID = 2, 3 // fields
	if err := mendGroupShadow(h, name); err != nil || oldGID == nil {
		return err
	}
	groups, err := readEntries(h, "/etc/group")
	group := groups.named(name)
	if err != nil || len(group) <= groupsID {
		return err
	}
	return editEntries(h, "/etc/passwd", func(users entries) entries {
		for _, fields := range users {
			if len(fields) > usersGID && fields[usersGID] == strconv.Itoa(*oldGID) {
				fields[usersGID] = group[groupsID]
			}
		}
		return users
	})
}

func dropUser(h host.Host, name string) error {
	for _, path := range []host.Path{"/etc/shadow", "/etc/subuid", "/etc/subgid"} {
		if err := editEntries(h, path, func(all entries) entries { return all.without(name) }); err != nil {
			return err
		}
	}
	return nil
}

func completeUser(h host.Host, user host.NewUser) error {
	settings := ReadDefaults(h)
	err := editEntries(h, "/etc/shadow", func(all entries) entries {
		if all.named(user.Name) != nil {
			return all
		}
		return append(all, shadowFields(settings.Shadow(user)))
	})
	low, high := settings.IDRange("UID", false)
	if err != nil || user.System || user.UID != nil && (*user.UID < low || *user.UID > high) {
		return err
	}
	if err := grantSubordinates(h, "/etc/subuid", "SUB_UID", user.Name, settings); err != nil {
		return err
	}
	return grantSubordinates(h, "/etc/subgid", "SUB_GID", user.Name, settings)
}

func shadowFields(entry host.Shadow) []string {
	fields := []string{entry.Name, entry.Password}
	for _, days := range []int{entry.LastChange, entry.Min, entry.Max, entry.Warn, entry.Inactive, entry.Expire, -1} {
		if days < 0 {
			fields = append(fields, "")
		} else {
			fields = append(fields, strconv.Itoa(days))
		}
	}
	return fields
}

// grantSubordinates gives a user without a range of subordinate IDs the first free one.
func grantSubordinates(h host.Host, path host.Path, setting, name string, settings Defaults) error {
	return editEntries(h, path, func(all entries) entries {
		start := settings.Number(setting+"_MIN", 100_000)
		count := settings.Number(setting+"_COUNT", 65_536)
		for _, taken := range subordinateRanges(all) {
			if taken.start < start+count {
				start = max(start, taken.start+taken.count)
			}
		}
		if all.named(name) != nil || count <= 0 || start+count-1 > settings.Number(setting+"_MAX", 600_100_000) {
			return all
		}
		return append(all, []string{name, strconv.Itoa(start), strconv.Itoa(count)})
	})
}

type idRange struct{ start, count int }

func subordinateRanges(all entries) (sorted []idRange) {
	for _, fields := range all {
		if len(fields) == 3 {
			start, _ := strconv.Atoi(fields[1])
			count, _ := strconv.Atoi(fields[2])
			sorted = append(sorted, idRange{start, count})
		}
	}
	slices.SortFunc(sorted, func(a, b idRange) int { return cmp.Compare(a.start, b.start) })
	return sorted
}

// mendGroupShadow makes gshadow follow group for the group of this name, and for those that list such a user.
func mendGroupShadow(h host.Host, name string) error {
	const members = 3 // the field, in both files
	groups, err := readEntries(h, "/etc/group")
	if err != nil {
		return err
	}
	lists := func(fields []string) bool { return slices.Contains(strings.Split(fields[members], ","), name) }
	return editEntries(h, "/etc/gshadow", func(all entries) entries {
		if groups.named(name) == nil {
			all = all.without(name)
		} else if all.named(name) == nil {
			all = append(all, []string{name, "!", "", ""})
		}
		for _, fields := range all {
			group := groups.named(fields[0])
			if len(fields) > members && len(group) > members && (fields[0] == name || lists(fields) != lists(group)) {
				fields[members] = group[members]
			}
		}
		return all
	})
}
