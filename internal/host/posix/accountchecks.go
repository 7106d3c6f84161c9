package posix

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"gosalt/internal/host"
)

// CheckNewUser returns why useradd would refuse, as far as the databases tell.
func CheckNewUser(view host.AccountView, user host.NewUser) error {
	return checkUser(view, "", host.UserChange{
		Name: &user.Name, Gecos: &user.Gecos, Home: &user.Home, Shell: &user.Shell,
		UID: user.UID, GID: user.GID, Groups: &user.Groups, NonUnique: user.NonUnique,
	})
}

// CheckUserChange returns why usermod would refuse.
func CheckUserChange(view host.AccountView, name string, change host.UserChange) error {
	if _, err := view.User(name); err != nil {
		return err
	}
	return checkUser(view, name, change)
}

func checkUser(view host.AccountView, name string, change host.UserChange) error {
	if err := checkFields(change.Gecos, change.Home, change.Shell); err != nil {
		return err
	}
	if home := change.Home; home != nil && *home != "" && !strings.HasPrefix(*home, "/") {
		return fmt.Errorf("the home %q is not an absolute path", *home)
	}
	if shell := change.Shell; shell != nil && *shell != "" && !strings.ContainsAny((*shell)[:1], "/*") {
		return fmt.Errorf("the shell %q is not an absolute path", *shell)
	}
	if err := checkID("uid", change.UID); err != nil {
		return err
	}
	if change.Name != nil {
		if err := checkName("user", *change.Name, view.User); err != nil {
			return err
		}
	}
	if change.UID != nil && !change.NonUnique {
		if other, err := view.UserByID(*change.UID); err == nil && other.Name != name {
			return fmt.Errorf("uid %d is already taken by user %s", other.UID, other.Name)
		}
	}
	if change.GID != nil {
		if _, err := view.GroupByID(*change.GID); err != nil {
			return err
		}
	}
	if change.Groups == nil {
		return nil
	}
	return checkAll(*change.Groups, view.Group)
}

// CheckShadowChange returns why a password or its ageing cannot be set.
func CheckShadowChange(view host.AccountView, name string, change host.ShadowChange) error {
	if _, err := view.User(name); err != nil {
		return err
	}
	for _, days := range []*int{change.LastChange, change.Min, change.Max, change.Warn, change.Inactive, change.Expire} {
		if days != nil && *days < -1 {
			return fmt.Errorf("%d is no number of days; -1 stands for none", *days)
		}
	}
	return checkFields(change.Password)
}

// CheckNewGroup returns why groupadd would refuse.
func CheckNewGroup(view host.AccountView, group host.NewGroup) error {
	if err := checkName("group", group.Name, view.Group); err != nil {
		return err
	}
	return checkGID(view, group.Name, group.GID, group.NonUnique)
}

// CheckGroupChange returns why groupmod or gpasswd would refuse.
func CheckGroupChange(view host.AccountView, name string, change host.GroupChange) error {
	_, err := view.Group(name)
	joining := change.Add
	if change.Members != nil {
		joining = slices.Concat(*change.Members, joining)
	}
	return cmp.Or(err, checkGID(view, name, change.GID, change.NonUnique), checkAll(joining, view.User))
}

// CheckGroupRemoval returns why groupdel would refuse.
func CheckGroupRemoval(view host.AccountView, name string) error {
	group, err := view.Group(name)
	if err != nil {
		return err
	}
	users, err := view.Users()
	if i := slices.IndexFunc(users, func(user host.User) bool { return user.GID == group.GID }); i >= 0 {
		return fmt.Errorf("it is the primary group of user %s", users[i].Name)
	}
	return err
}

func checkID(kind string, id *int) error {
	const highest = math.MaxUint32 - 1
	if id != nil && (*id < 0 || int64(*id) > highest) {
		return fmt.Errorf("%s %d is not from 0 to %d", kind, *id, int64(highest))
	}
	return nil
}

func checkGID(view host.AccountView, name string, gid *int, nonUnique bool) error {
	if err := checkID("gid", gid); err != nil {
		return err
	}
	if gid != nil && !nonUnique {
		if other, err := view.GroupByID(*gid); err == nil && other.Name != name {
			return fmt.Errorf("gid %d is already taken by group %s", other.GID, other.Name)
		}
	}
	return nil
}

// checkName refuses a name that is taken, or that even the most lenient system would not take.
func checkName[T any](kind, name string, find func(string) (T, error)) error {
	if name == "" || len(name) > 32 || strings.ContainsAny(name[:1], "-+~#") || strings.ContainsAny(name, ":,/ \t\r\n\x00") {
		return fmt.Errorf("%q is not a valid %s name", name, kind)
	}
	_, err := find(name)
	switch {
	case err == nil:
		return fmt.Errorf("%s %s already exists", kind, name)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

// checkFields keeps a value from becoming another field or entry. It quotes none, as one may be a hash.
func checkFields(fields ...*string) error {
	for _, field := range fields {
		if field != nil && strings.ContainsAny(*field, ":\r\n\x00") {
			return errors.New("an account's fields cannot hold a colon or a line break")
		}
	}
	return nil
}

func checkAll[T any](names []string, find func(string) (T, error)) error {
	for _, name := range names {
		if _, err := find(name); err != nil {
			return err
		}
	}
	return nil
}

// AccountError returns "cannot ACTION NAME: cause", or nil without a cause.
func AccountError(action, name string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %w", action, name, cause)
}
