package image

import (
	"sync"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// accounts reads a disk's account files when first asked.
type accounts struct {
	users  func() *posix.Table[host.User]
	groups func() *posix.Table[host.Group]
	shadow func() *posix.Table[host.Shadow]
}

func newAccounts(files host.FileView) accounts {
	return accounts{
		users:  table(files, "/etc/passwd", posix.ParseUsers),
		groups: table(files, "/etc/group", posix.ParseGroups),
		shadow: table(files, "/etc/shadow", posix.ParseShadow),
	}
}

// table keeps the entries before a fault, since a profile's file is no real one.
func table[T any](files host.FileView, path host.Path, parse func([]byte) (*posix.Table[T], error)) func() *posix.Table[T] {
	return sync.OnceValue(func() *posix.Table[T] {
		data, _ := host.ReadFile(files, path)
		parsed, _ := parse(data)
		return parsed
	})
}

func (a accounts) User(name string) (host.User, error) { return a.users().Named(name) }

func (a accounts) UserByID(uid int) (host.User, error) { return a.users().Numbered(uid) }

func (a accounts) Users() ([]host.User, error) { return a.users().All(), nil }

func (a accounts) Group(name string) (host.Group, error) { return a.groups().Named(name) }

func (a accounts) GroupByID(gid int) (host.Group, error) { return a.groups().Numbered(gid) }

func (a accounts) Groups() ([]host.Group, error) { return a.groups().All(), nil }

// A user that the profile gives no entry has no password.
func (a accounts) Shadow(name string) (host.Shadow, error) {
	entry, err := a.shadow().Named(name)
	if _, unknown := a.User(name); err == nil || unknown != nil {
		return entry, err
	}
	return host.Shadow{Name: name, Password: "*", LastChange: 19675, Max: 99999, Warn: 7, Inactive: -1, Expire: -1}, nil
}
