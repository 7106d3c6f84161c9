// Package user holds the functions that read and change users.
package user

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/group"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[info]("user.info", "Returns a user's IDs, groups, home, shell and description, or an empty mapping."),
		modules.Define[getent]("user.getent", "Returns user.info for every local user."),
		modules.Define[listUsers]("user.list_users", "Returns the names of the local users, sorted."),
		modules.Define[listGroups]("user.list_groups", "Returns the names of a user's groups, sorted."),
		modules.Define[primaryGroup]("user.primary_group", "Returns the name of a user's primary group."),
		modules.Define[add]("user.add", "Adds a user."),
		modules.Define[remove]("user.delete", "Removes a user."),
		modules.Define[rename]("user.rename", "Gives a user another name."),
		modules.Define[changeUID]("user.chuid", "Gives a user another uid."),
		modules.Define[changeGID]("user.chgid", "Gives a user another primary group."),
		modules.Define[changeShell]("user.chshell", "Gives a user another shell."),
		modules.Define[changeHome]("user.chhome", "Gives a user another home directory."),
		modules.Define[changeGroups]("user.chgroups", "Replaces or adds to a user's supplementary groups."),
		modules.Define[changeFullName]("user.chfullname", "Sets a user's full name."),
		modules.Define[changeRoom]("user.chroomnumber", "Sets a user's room number."),
		modules.Define[changeWorkPhone]("user.chworkphone", "Sets a user's telephone number at work."),
		modules.Define[changeHomePhone]("user.chhomephone", "Sets a user's telephone number at home."),
		modules.Define[changeOther]("user.chother", "Sets the last part of a user's description."),
	}
}

// Memberships returns the local groups that list a user, sorted.
func Memberships(view host.AccountView, name string) ([]string, error) {
	groups, err := view.Groups()
	var names []string
	for _, candidate := range groups {
		if slices.Contains(candidate.Members, name) {
			names = append(names, candidate.Name)
		}
	}
	return group.Set(names), err
}

// GroupNames returns a user's primary and supplementary groups, sorted.
func GroupNames(view host.AccountView, account host.User) ([]string, error) {
	names, err := Memberships(view, account.Name)
	if primary, err := view.GroupByID(account.GID); err == nil {
		names = append(names, primary.Name)
	}
	return group.Set(names), err
}

// Info returns what user.info does.
func Info(view host.AccountView, name string) (*value.Dict, error) {
	account, err := view.User(name)
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewDict(), nil
	}
	if err != nil {
		return nil, err
	}
	groups, err := GroupNames(view, account)
	dict := value.NewDict().With("gid", value.Int(account.GID)).With("groups", value.Strings(groups)).
		With("home", value.Str(account.Home)).With("name", value.Str(account.Name)).With("passwd", value.Str(account.Password)).
		With("shell", value.Str(account.Shell)).With("uid", value.Int(account.UID))
	for i, part := range splitGecos(account.Gecos) {
		dict.With(gecosNames()[i], value.Str(part))
	}
	return dict, err
}

type subject struct {
	Name string `salt:"name,required" doc:"The user."`
	group.Local
}

type info struct{ subject }

func (i info) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return Info(h, i.Name)
}

type getent struct {
	Refresh bool `salt:"refresh" doc:"Has no effect, as the answer is always fresh."`
	group.Local
}

func (getent) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	users, err := h.Users()
	list := value.NewList()
	for _, account := range users {
		described, err := Info(h, account.Name)
		if err != nil {
			return nil, err
		}
		list.Append(described)
	}
	return list, err
}

type listUsers struct{ group.Local }

func (listUsers) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	users, err := h.Users()
	names := make([]string, len(users))
	for i, account := range users {
		names[i] = account.Name
	}
	return value.Strings(group.Set(names)), err
}

type listGroups struct{ subject }

func (l listGroups) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	account, err := h.User(l.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewList(), nil
	}
	if err != nil {
		return nil, err
	}
	names, err := GroupNames(h, account)
	return value.Strings(names), err
}

type primaryGroup struct{ subject }

// Call answers with empty text for a user who does not exist yet, so that a template that also adds the user renders.
func (p primaryGroup) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	account, err := h.User(p.Name)
	var primary host.Group
	if err == nil {
		primary, err = h.GroupByID(account.GID)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return value.Str(primary.Name), err
}
