package overlay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// The IDs and defaults are those that useradd would choose now.
func (a *accounts) AddUser(_ context.Context, user host.NewUser) error {
	return posix.AccountError("add user", user.Name, a.edit(posix.CheckNewUser(a, user), func(d *databases) (err error) {
		settings := posix.ReadDefaults(a.machine)
		added := host.User{
			Name: user.Name, Password: "x", Gecos: user.Gecos, UID: settings.FreeID("UID", user.System, d.uids()),
			Home: settings.Home(user), Shell: cmp.Or(user.Shell, settings["SHELL"], "/bin/bash"),
		}
		assign(&added.UID, user.UID)
		if added.GID, err = d.primaryGroup(user, added.UID, settings); err != nil {
			return err
		}
		d.users = append(d.users, added)
		d.join(user.Name, user.Groups)
		a.shadows.Store(user.Name, settings.Shadow(user))
		home, err := host.OrAbsent(a.machine.Lstat(posix.HomeOf(added)))
		if !user.CreateHome || home.Kind != host.Absent {
			return nil
		}
		if err != nil {
			return err
		}
		return posix.FillHome(a.machine, added)
	}))
}

func (d *databases) uids() []int {
	ids := make([]int, len(d.users))
	for i, user := range d.users {
		ids[i] = user.UID
	}
	return ids
}

// primaryGroup returns a new user's, adding the user's own group if there is to be one.
func (d *databases) primaryGroup(user host.NewUser, uid int, settings posix.Defaults) (int, error) {
	own := settings.OwnGroups()
	assign(&own, user.OwnGroup)
	switch {
	case user.GID != nil:
		return *user.GID, nil
	case !own:
		return settings.Number("GROUP", 100), nil
	case slices.ContainsFunc(d.groups, groupNamed(user.Name)):
		return 0, fmt.Errorf("group %s exists; name it as the user's gid", user.Name)
	}
	gid := uid
	if low, high := settings.IDRange("GID", user.System); gid < low || gid > high || slices.Contains(d.gids(), gid) {
		gid = settings.FreeID("GID", user.System, d.gids())
	}
	d.groups = append(d.groups, host.Group{Name: user.Name, GID: gid, Password: "x"})
	return gid, nil
}

func (a *accounts) ChangeUser(_ context.Context, name string, change host.UserChange) error {
	return posix.AccountError("change user", name, a.edit(posix.CheckUserChange(a, name, change), func(d *databases) error {
		return editEntry(d.users, userNamed(name), func(user *host.User) error {
			before := *user
			assign(&user.Name, change.Name)
			assign(&user.UID, change.UID)
			assign(&user.GID, change.GID)
			assign(&user.Gecos, change.Gecos)
			assign(&user.Home, change.Home)
			assign(&user.Shell, change.Shell)
			if change.Groups != nil {
				d.join(name, *change.Groups)
			}
			if user.Name != name {
				a.rename(d, name, user.Name)
			}
			return followHome(a.machine, before, *user, change.MoveHome)
		})
	}))
}

func (a *accounts) rename(d *databases, from, to string) {
	for i, group := range d.groups {
		if slices.Contains(group.Members, from) {
			setMember(&d.groups[i], from, false)
			setMember(&d.groups[i], to, true)
		}
	}
	if entry, err := a.Shadow(from); err == nil {
		entry.Name = to
		a.shadows.Store(to, entry)
	}
}

// followHome moves a home if asked to, and gives what the user owns there the new IDs.
func followHome(h host.Host, before, after host.User, move bool) error {
	if old, _ := h.Lstat(posix.HomeOf(before)); move && old.Kind == host.Dir {
		if err := h.Rename(posix.HomeOf(before), posix.HomeOf(after)); err != nil {
			return err
		}
	}
	return posix.FollowIDs(h, before, after)
}

// The user's own group goes too, if nobody else is in it.
func (a *accounts) RemoveUser(_ context.Context, name string, removal host.UserRemoval) error {
	user, err := a.User(name)
	err = a.edit(err, func(d *databases) error {
		if !slices.ContainsFunc(d.users, userNamed(name)) {
			return errNotLocal
		}
		d.users = slices.DeleteFunc(d.users, userNamed(name))
		d.join(name, nil)
		shared := slices.ContainsFunc(d.users, func(other host.User) bool { return other.GID == user.GID })
		if !shared && posix.ReadDefaults(a.machine).OwnGroups() {
			d.groups = slices.DeleteFunc(d.groups, func(group host.Group) bool {
				return group.Name == name && group.GID == user.GID && len(group.Members) == 0
			})
		}
		return nil
	})
	if err == nil && removal.Home {
		err = a.removeHome(user, removal.Force)
	}
	return posix.AccountError("remove user", name, err)
}

// removeHome refuses what userdel does, which removes the user all the same.
func (a *accounts) removeHome(user host.User, force bool) error {
	home := posix.HomeOf(user)
	if info, _ := a.machine.Stat(home); info.Kind != host.Absent && info.UID != user.UID && !force {
		return fmt.Errorf("%s not owned by %s, not removing", home, user.Name)
	}
	return a.machine.Remove(home)
}

// Of the files that a killed tool leaves behind, an overlay holds only the shadow database.
func (a *accounts) MendUser(_ context.Context, name string, added *host.NewUser) error {
	return a.edit(nil, func(d *databases) error {
		if _, err := a.Shadow(name); err != nil && added != nil && slices.ContainsFunc(d.users, userNamed(name)) {
			a.shadows.Store(name, posix.ReadDefaults(a.machine).Shadow(*added))
		}
		return nil
	})
}

func (a *accounts) ChangeShadow(_ context.Context, name string, change host.ShadowChange) error {
	return posix.AccountError("change the password of", name, a.edit(posix.CheckShadowChange(a, name, change), func(*databases) error {
		entry, err := a.Shadow(name)
		if err != nil {
			return err
		}
		if change.Password != nil {
			entry.Password = *change.Password
			entry.LastChange = posix.Today()
		}
		switch hash := strings.TrimPrefix(entry.Password, "!"); {
		case change.Locked == nil:
		case *change.Locked:
			entry.Password = "!" + hash
		case hash != "": // usermod does not unlock an account that would then need no password.
			entry.Password = hash
		}
		assign(&entry.LastChange, change.LastChange)
		assign(&entry.Min, change.Min)
		assign(&entry.Max, change.Max)
		assign(&entry.Warn, change.Warn)
		assign(&entry.Inactive, change.Inactive)
		assign(&entry.Expire, change.Expire)
		a.shadows.Store(name, entry)
		return nil
	}))
}
