package overlay

import (
	"context"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

func (a *accounts) AddGroup(_ context.Context, group host.NewGroup) error {
	return posix.AccountError("add group", group.Name, a.edit(posix.CheckNewGroup(a, group), func(d *databases) error {
		if group.GID == nil {
			group.GID = new(posix.ReadDefaults(a.machine).FreeID("GID", group.System, d.gids()))
		}
		d.groups = append(d.groups, host.Group{Name: group.Name, GID: *group.GID, Password: "x"})
		return nil
	}))
}

func (a *accounts) ChangeGroup(_ context.Context, name string, change host.GroupChange) error {
	return posix.AccountError("change group", name, a.edit(posix.CheckGroupChange(a, name, change), func(d *databases) error {
		return editEntry(d.groups, groupNamed(name), func(group *host.Group) error {
			d.renumber(group.GID, change.GID)
			assign(&group.GID, change.GID)
			assign(&group.Members, change.Members)
			for _, user := range change.Add {
				setMember(group, user, true)
			}
			for _, user := range change.Remove {
				setMember(group, user, false)
			}
			return nil
		})
	}))
}

func (a *accounts) RemoveGroup(_ context.Context, name string) error {
	return posix.AccountError("remove group", name, a.edit(posix.CheckGroupRemoval(a, name), func(d *databases) error {
		if !slices.ContainsFunc(d.groups, groupNamed(name)) {
			return errNotLocal
		}
		d.groups = slices.DeleteFunc(d.groups, groupNamed(name))
		return nil
	}))
}

func (a *accounts) MendGroup(_ context.Context, name string, oldGID *int) error {
	return a.edit(nil, func(d *databases) error {
		if i := slices.IndexFunc(d.groups, groupNamed(name)); i >= 0 && oldGID != nil {
			d.renumber(*oldGID, &d.groups[i].GID)
		}
		return nil
	})
}

// renumber gives the users of one primary group another, if there is one.
func (d *databases) renumber(old int, gid *int) {
	for i := range d.users {
		if d.users[i].GID == old {
			assign(&d.users[i].GID, gid)
		}
	}
}

// setMember gives the group a new list, since the old one is shared.
func setMember(group *host.Group, user string, member bool) {
	switch i := slices.Index(group.Members, user); {
	case member && i < 0:
		group.Members = append(slices.Clip(group.Members), user)
	case !member && i >= 0:
		group.Members = slices.Concat(group.Members[:i], group.Members[i+1:])
	}
}

// join makes user a member of exactly these groups.
func (d *databases) join(user string, groups []string) {
	for i := range d.groups {
		setMember(&d.groups[i], user, slices.Contains(groups, d.groups[i].Name))
	}
}

func (d *databases) gids() []int {
	ids := make([]int, len(d.groups))
	for i, group := range d.groups {
		ids[i] = group.GID
	}
	return ids
}
