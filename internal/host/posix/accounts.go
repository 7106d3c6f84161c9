package posix

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/sys/user"

	"gosalt/internal/host"
)

// Table is an account database. Of entries with one name or ID, the first counts.
type Table[T any] struct {
	kind    string
	entries []T
	byName  map[string]int
	byID    map[int]int
}

func newTable[T any](kind string, entries []T, key func(T) (string, int)) *Table[T] {
	table := &Table[T]{kind: kind, entries: entries, byName: map[string]int{}, byID: map[int]int{}}
	for i, entry := range slices.Backward(entries) {
		name, id := key(entry)
		table.byName[name], table.byID[id] = i, i
	}
	return table
}

// All returns the entries in their order. Do not change them.
func (t *Table[T]) All() []T { return slices.Clip(t.entries) }

// Named finds an entry by its name.
func (t *Table[T]) Named(name string) (entry T, err error) {
	if i, ok := t.byName[name]; ok {
		return t.entries[i], nil
	}
	return entry, NoAccount(t.kind, name)
}

// Numbered finds an entry by its ID.
func (t *Table[T]) Numbered(id int) (entry T, err error) {
	if i, ok := t.byID[id]; ok {
		return t.entries[i], nil
	}
	return entry, NoAccount(t.kind, id)
}

// NoAccount is the error for a user or group that does not exist.
func NoAccount[K string | int](kind string, key K) error {
	return host.Lacks(host.Thing{Kind: kind, Name: fmt.Sprint(key)}, "%s %v does not exist", kind, key)
}

// ParseUsers reads the format of /etc/passwd.
func ParseUsers(data []byte) (*Table[host.User], error) {
	parsed, err := user.ParsePasswdFilter(bytes.NewReader(data), func(u user.User) bool { return isAccount(u.Name) })
	users := make([]host.User, len(parsed))
	for i, u := range parsed {
		users[i] = host.User{Name: u.Name, UID: u.Uid, GID: u.Gid, Gecos: u.Gecos, Home: u.Home, Shell: u.Shell, Password: u.Pass}
	}
	return newTable("user", users, func(u host.User) (string, int) { return u.Name, u.UID }), err
}

// ParseGroups reads the format of /etc/group.
func ParseGroups(data []byte) (*Table[host.Group], error) {
	parsed, err := user.ParseGroupFilter(bytes.NewReader(data), func(g user.Group) bool { return isAccount(g.Name) })
	groups := make([]host.Group, len(parsed))
	for i, g := range parsed {
		groups[i] = host.Group{Name: g.Name, GID: g.Gid, Members: slices.Clip(g.List), Password: g.Pass}
	}
	return newTable("group", groups, func(g host.Group) (string, int) { return g.Name, g.GID }), err
}

// ParseShadow reads the format of /etc/shadow.
func ParseShadow(data []byte) (*Table[host.Shadow], error) {
	var entries []host.Shadow
	for line := range strings.Lines(string(data)) {
		var fields [9]string
		copy(fields[:], strings.Split(strings.TrimSpace(line), ":"))
		entry := host.Shadow{Name: fields[0], Password: fields[1]}
		for i, days := range []*int{&entry.LastChange, &entry.Min, &entry.Max, &entry.Warn, &entry.Inactive, &entry.Expire} {
			var err error
			if *days, err = strconv.Atoi(fields[2+i]); err != nil {
				*days = -1
			}
		}
		if isAccount(entry.Name) {
			entries = append(entries, entry)
		}
	}
	return newTable("the shadow entry of", entries, func(s host.Shadow) (string, int) { return s.Name, 0 }), nil
}

// isAccount leaves out comments, and the + and - lines of NIS, which would read as root's ID.
func isAccount(name string) bool {
	return name != "" && name[0] != '#' && name[0] != '+' && name[0] != '-'
}

// ReadTable parses an account file. A machine without the file has no such accounts.
func ReadTable[T any](view host.FileView, path host.Path, parse func([]byte) (*Table[T], error)) (*Table[T], error) {
	data, err := host.ReadFile(view, path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	table, err := parse(data)
	return table, Error("read", path, err)
}

// GroupIDs returns a user's own group, then those that list the user.
func GroupIDs(account host.User, groups []host.Group) []int {
	ids := []int{account.GID}
	for _, group := range groups {
		if group.GID != account.GID && slices.Contains(group.Members, account.Name) {
			ids = append(ids, group.GID)
		}
	}
	return ids
}
