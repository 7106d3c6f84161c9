package overlay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// AddUser implements host.AccountWriter, with the IDs and defaults that useradd would choose now.
func (a *accounts) AddUser(_ context.Context, user host.NewUser) error {
	return posix.AccountError("add user", user.Name, a.edit(posix.CheckNewUser(a, user), func(d *databases) (err error) {
		settings := readDefaults(a.machine)
		added := host.User{
			Name: user.Name, Password: "x", Gecos: user.Gecos, UID: settings.freeID("UID", user.System, d.uids()),
			Home: cmp.Or(user.Home, settings.home(user.Name)), Shell: cmp.Or(user.Shell, settings["SHELL"], "/bin/bash"),
		}
		assign(&added.UID, user.UID)
		if added.GID, err = d.primaryGroup(user, added.UID, settings); err != nil {
			return err
		}
		d.users = append(d.users, added)
		d.join(user.Name, user.Groups)
		a.shadows.Store(user.Name, newShadow(user, settings))
		if !user.CreateHome {
			return nil
		}
		return createHome(a.machine, added, settings)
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
func (d *databases) primaryGroup(user host.NewUser, uid int, settings defaults) (int, error) {
	own := settings.ownGroups()
	assign(&own, user.OwnGroup)
	switch {
	case user.GID != nil:
		return *user.GID, nil
	case !own:
		return settings.number("GROUP", 100), nil
	case slices.ContainsFunc(d.groups, groupNamed(user.Name)):
		return 0, fmt.Errorf("group %s exists; name it as the user's gid", user.Name)
	}
	gid := uid
	if low, high := settings.idRange("GID", user.System); gid < low || gid > high || slices.Contains(d.gids(), gid) {
		gid = settings.freeID("GID", user.System, d.gids())
	}
	d.groups = append(d.groups, host.Group{Name: user.Name, GID: gid, Password: "x"})
	return gid, nil
}

func today() int { return int(time.Now().Unix() / (24 * 60 * 60)) }

func newShadow(user host.NewUser, settings defaults) host.Shadow {
	if user.System {
		settings = nil
	}
	return host.Shadow{
		Name: user.Name, Password: "!", LastChange: today(), Expire: -1, Inactive: settings.number("INACTIVE", -1),
		Min: settings.number("PASS_MIN_DAYS", -1), Max: settings.number("PASS_MAX_DAYS", -1), Warn: settings.number("PASS_WARN_AGE", -1),
	}
}

func homeOf(user host.User) host.Path { return host.Path("/").Join(user.Home) }

// createHome makes a missing home, with a copy of the skeleton.
func createHome(h host.Host, user host.User, settings defaults) error {
	home := homeOf(user)
	if info, err := host.OrAbsent(h.Lstat(home)); err != nil || info.Kind != host.Absent {
		return err
	}
	if err := host.MakeDirs(h, home.Dir(), host.Attrs{Mode: new(host.Mode(0o755))}); err != nil {
		return err
	}
	mode := host.Mode(settings.number("HOME_MODE", 0o777&^settings.number("UMASK", 0o022)))
	err := h.PutDir(home, host.Attrs{Mode: &mode, UID: &user.UID, GID: &user.GID})
	skeleton := host.Path("/").Join(cmp.Or(settings["SKEL"], "/etc/skel"))
	members, _ := host.Tree(h, skeleton, -1)
	for _, member := range members {
		path := home.Join(strings.TrimPrefix(string(member.Path), string(skeleton)))
		attrs := host.Attrs{Mode: &member.Mode, UID: &user.UID, GID: &user.GID}
		switch member.Kind {
		case host.Dir:
			err = cmp.Or(err, h.PutDir(path, attrs))
		case host.Symlink:
			err = cmp.Or(err, h.PutSymlink(path, member.Target, attrs))
		case host.File:
			content, unreadable := h.Content(member.Path)
			if err = cmp.Or(err, unreadable); err == nil {
				err = h.PutFile(path, content, attrs)
			}
		}
	}
	return err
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
	home := homeOf(after)
	if old, _ := h.Lstat(homeOf(before)); move && old.Kind == host.Dir {
		if err := h.Rename(homeOf(before), home); err != nil {
			return err
		}
	}
	top, _ := h.Lstat(home)
	renumbered := before.UID != after.UID || before.GID != after.GID
	if !renumbered || top.Kind != host.Dir || top.UID != before.UID {
		return nil
	}
	members, err := host.Tree(h, home, -1)
	for _, member := range append(members, host.Member{Path: home, Info: top}) {
		var attrs host.Attrs
		if member.UID == before.UID {
			attrs.UID = &after.UID
		}
		if member.GID == before.GID {
			attrs.GID = &after.GID
		}
		err = cmp.Or(err, h.SetAttrs(member.Path, attrs))
	}
	return err
}

// The user's own group goes too, if nobody else is in it.
func (a *accounts) RemoveUser(_ context.Context, name string, removal host.UserRemoval) error {
	user, err := a.User(name)
	return posix.AccountError("remove user", name, a.edit(err, func(d *databases) error {
		if !slices.ContainsFunc(d.users, userNamed(name)) {
			return errNotLocal
		}
		d.users = slices.DeleteFunc(d.users, userNamed(name))
		d.join(name, nil)
		shared := slices.ContainsFunc(d.users, func(other host.User) bool { return other.GID == user.GID })
		if !shared && readDefaults(a.machine).ownGroups() {
			d.groups = slices.DeleteFunc(d.groups, func(group host.Group) bool {
				return group.Name == name && group.GID == user.GID && len(group.Members) == 0
			})
		}
		if home, _ := a.machine.Lstat(homeOf(user)); removal.Home && (removal.Force || home.UID == user.UID) {
			return a.machine.Remove(homeOf(user))
		}
		return nil
	}))
}

func (a *accounts) ChangeShadow(_ context.Context, name string, change host.ShadowChange) error {
	return posix.AccountError("change the password of", name, a.edit(posix.CheckShadowChange(a, name, change), func(*databases) error {
		entry, err := a.Shadow(name)
		if err != nil {
			return err
		}
		if change.Password != nil {
			entry.Password, entry.LastChange = *change.Password, today()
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
