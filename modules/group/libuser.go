package group

import (
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
)

// Libuser is the argument with which Salt turns to luseradd and its kin. The usual tools change only local
// accounts too, but cannot give one the name of a directory's.
type Libuser struct {
	OnlyLocal bool `salt:"local" doc:"Do not take an account of a directory, such as LDAP, for this one."`
}

// User finds a user. Under OnlyLocal, a directory's is ErrForeign.
func (l Libuser) User(view host.AccountView, name string) (host.User, error) {
	found, err := view.User(name)
	if err != nil || !l.OnlyLocal {
		return found, err
	}
	local, err := view.Users()
	if err == nil && !slices.ContainsFunc(local, func(user host.User) bool { return user.Name == name }) {
		err = foreign("user", name)
	}
	return found, err
}

// Group is User for a group.
func (l Libuser) Group(view host.AccountView, name string) (host.Group, error) {
	found, err := view.Group(name)
	if err != nil || !l.OnlyLocal {
		return found, err
	}
	local, err := view.Groups()
	if err == nil && !slices.ContainsFunc(local, func(group host.Group) bool { return group.Name == name }) {
		err = foreign("group", name)
	}
	return found, err
}

// ErrForeign marks an account that only a directory has.
var ErrForeign = fmt.Errorf("a local one of the same name is %w", args.ErrUnsupported)

func foreign(kind, name string) error {
	return fmt.Errorf("a directory such as LDAP has the %s %s, and %w", kind, name, ErrForeign)
}
