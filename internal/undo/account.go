package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// user has no Entry if there was none.
type user struct {
	Name   string      `json:"name"`
	Entry  *host.User  `json:"entry,omitempty"`
	Shadow host.Shadow `json:"shadow,omitzero"`
	Groups []string    `json:"groups,omitempty"`
	// Ranges are its lines in the tables of subordinate IDs, by which rootless containers own their files.
	Ranges map[host.Path]string `json:"ranges,omitempty"`
	// Moved says that the run has moved the home.
	Moved bool `json:"moved,omitempty"`
}

func readUser(view host.View, name string) (*user, error) {
	found := &user{Name: name}
	entry, err := view.User(name)
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	groups, groupsErr := view.Groups()
	found.Entry = &entry
	found.Shadow, _ = view.Shadow(name) // a user may lack one
	for _, group := range groups {
		if slices.Contains(group.Members, name) {
			found.Groups = append(found.Groups, group.Name)
		}
	}
	slices.Sort(found.Groups)
	found.Ranges = map[host.Path]string{}
	for _, table := range []host.Path{"/etc/subuid", "/etc/subgid"} {
		found.Ranges[table], _ = rangesIn(view, table, name)
	}
	return found, cmp.Or(err, groupsErr)
}

func rangesIn(view host.View, table host.Path, name string) (own, others string) {
	text, _ := host.ReadFile(view, table) // many systems have none
	var ofOthers strings.Builder
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, name+":") {
			own += line
		} else {
			ofOthers.WriteString(line)
		}
	}
	return own, ofOthers.String()
}

// restoreRanges takes back those that useradd has picked.
func (u *user) restoreRanges(r *restorer) error {
	for table, was := range u.Ranges {
		if own, others := rangesIn(r, table, u.Name); own != was {
			if err := r.PutFile(table, host.Bytes(others+was), host.Attrs{}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *user) thing() host.Thing { return host.Thing{Kind: host.UserThing, Name: u.Name} }
func (u *user) key() string       { return "user " + u.Name }

func (u *user) was() string {
	if u.Entry == nil {
		return Absent
	}
	return digestOf(fmt.Append(nil, *u.Entry, u.Shadow, u.Groups, u.Ranges))
}

func (u *user) look(_ context.Context, looker *looker) (string, error) {
	now, err := readUser(looker, u.Name)
	return now.was(), err
}

func (u *user) action() string { return restoredUnless(u.Entry == nil) }

func restoredUnless(wasAbsent bool) string {
	if wasAbsent {
		return "removed"
	}
	return "restored"
}

func (u *user) restore(ctx context.Context, r *restorer) error {
	now, err := readUser(r, u.Name)
	switch {
	case err != nil || u.Entry == nil && now.Entry == nil:
		return err
	case u.Entry == nil:
		return r.RemoveUser(ctx, u.Name, host.UserRemoval{})
	}
	// A group that the run has removed is restored by itself, with its members.
	groups := slices.DeleteFunc(slices.Clone(u.Groups), func(name string) bool {
		_, err := r.Group(name)
		return err != nil
	})
	if now.Entry == nil {
		entry := u.Entry
		err = r.AddUser(ctx, host.NewUser{
			Name: u.Name, UID: &entry.UID, GID: &entry.GID, Gecos: entry.Gecos, Home: entry.Home, Shell: entry.Shell,
			Groups: groups, NonUnique: true, NoLogInit: true, System: entry.UID < firstPersonUID,
		})
	} else {
		err = u.change(ctx, r, now, groups)
	}
	if err != nil {
		return err
	}
	return errors.Join(u.restoreRanges(r), u.restoreShadow(ctx, r))
}

// bare is what a killed useradd must have left for restore to go on: a line in shadow, if there was one, and no ranges.
func (u *user) bare() *host.NewUser {
	if u.Shadow.Name == "" {
		return nil
	}
	return &host.NewUser{Name: u.Name, System: true}
}

// firstPersonUID is the usual UID_MIN, below which useradd gives no subordinate IDs.
const firstPersonUID = 1000

// change names only what differs: usermod refuses a UID or a home while the user has a process.
func (u *user) change(ctx context.Context, r *restorer, now *user, groups []string) error {
	was, is := u.Entry, now.Entry
	change := host.UserChange{
		Gecos: ifDiffers(was.Gecos, is.Gecos), Home: ifDiffers(was.Home, is.Home), Shell: ifDiffers(was.Shell, is.Shell),
		UID: ifDiffers(was.UID, is.UID), GID: ifDiffers(was.GID, is.GID),
	}
	if !slices.Equal(groups, now.Groups) {
		change.Groups = &groups
	}
	if change == (host.UserChange{}) {
		return nil
	}
	change.NonUnique = change.UID != nil
	change.MoveHome = u.Moved && change.Home != nil
	return r.ChangeUser(ctx, u.Name, change)
}

func ifDiffers[T comparable](wanted, now T) *T {
	if wanted == now {
		return nil
	}
	return &wanted
}

func (u *user) restoreShadow(ctx context.Context, r *restorer) error {
	was := u.Shadow
	now, err := r.Shadow(u.Name)
	if was.Name == "" || err != nil || now == was {
		return nil //nolint:nilerr // there is none to restore, or a preview may not read it
	}
	return r.ChangeShadow(ctx, u.Name, host.ShadowChange{
		Password: ifDiffers(was.Password, now.Password), LastChange: &was.LastChange,
		Min: ifDiffers(was.Min, now.Min), Max: ifDiffers(was.Max, now.Max), Warn: ifDiffers(was.Warn, now.Warn),
		Inactive: ifDiffers(was.Inactive, now.Inactive), Expire: ifDiffers(was.Expire, now.Expire),
	})
}

// group has no Entry if there was none.
type group struct {
	Name  string      `json:"name"`
	Entry *host.Group `json:"entry,omitempty"`
}

func readGroup(view host.AccountView, name string) (*group, error) {
	entry, err := view.Group(name)
	if errors.Is(err, fs.ErrNotExist) {
		return &group{Name: name}, nil
	}
	return &group{Name: name, Entry: &entry}, err
}

func (g *group) thing() host.Thing { return host.Thing{Kind: host.GroupThing, Name: g.Name} }
func (g *group) key() string       { return "group " + g.Name }
func (g *group) action() string    { return restoredUnless(g.Entry == nil) }

func (g *group) was() string {
	if g.Entry == nil {
		return Absent
	}
	return fmt.Sprint(g.Entry.GID, slices.Sorted(slices.Values(g.Entry.Members)))
}

func (g *group) look(_ context.Context, looker *looker) (string, error) {
	now, err := readGroup(looker, g.Name)
	return now.was(), err
}

func (g *group) restore(ctx context.Context, r *restorer) error {
	now, err := readGroup(r, g.Name)
	switch {
	case err != nil || now.was() == g.was():
		return err
	case g.Entry == nil:
		if err := posix.CheckGroupRemoval(r, g.Name); err != nil {
			return leftAlone(err.Error())
		}
		return r.RemoveGroup(ctx, g.Name)
	case now.Entry == nil:
		if err := r.AddGroup(ctx, host.NewGroup{Name: g.Name, GID: &g.Entry.GID, NonUnique: true}); err != nil {
			return err
		}
		now.Entry = &host.Group{GID: g.Entry.GID}
	}
	// A user that the run has removed is restored by itself, with its groups.
	members := slices.DeleteFunc(slices.Clone(g.Entry.Members), func(name string) bool {
		_, err := r.User(name)
		return err != nil
	})
	change := host.GroupChange{GID: ifDiffers(g.Entry.GID, now.Entry.GID), Members: &members}
	change.NonUnique = change.GID != nil
	return r.ChangeGroup(ctx, g.Name, change)
}

func (r *Recording) keepUser(name string, moved bool) *user {
	before, err := readUser(r.Host, name)
	before.Moved = moved
	if err == nil && r.recorder.isReal() {
		r.risk()
		// Undo goes by a user's first line. A later one says that a state is at work on it again.
		if !slices.Contains(r.users, name) {
			r.users = append(r.users, name)
			r.write(line{User: before})
		}
	}
	return before
}

func (r *Recording) keepGroup(name string) {
	if before, err := readGroup(r.Host, name); err == nil && r.recorder.isReal() {
		r.risk()
		r.keep(line{Group: before})
	}
}

func mailSpool(name string) host.Path { return host.Path("/var/mail").Join(name) }

func (r *Recording) AddUser(ctx context.Context, added host.NewUser) error {
	if _, err := r.Group(added.Name); err != nil {
		r.keepGroup(added.Name)
	}
	// useradd fills only a home that it makes.
	for _, path := range []host.Path{host.Path(cmp.Or(added.Home, "/home/"+added.Name)), mailSpool(added.Name)} {
		if info, err := lstat(r.Host, path); err == nil && info.Kind == host.Absent && r.recorder.isReal() {
			r.list(tree{path: path})
		}
	}
	if removed := r.recorder.run.byKey[(&user{Name: added.Name}).key()]; removed != nil {
		r.keepOwners(removed.subject.(*user))
	}
	r.keepUser(added.Name, false)
	r.beforeProgram()
	return r.Host.AddUser(ctx, added)
}

func (r *Recording) ChangeUser(ctx context.Context, name string, change host.UserChange) error {
	if change.Name != nil {
		r.lose("the new name of the user %s", name)
	} else if before := r.keepUser(name, change.MoveHome); change.UID != nil || change.GID != nil {
		r.keepOwners(before)
	}
	r.beforeProgram()
	return r.Host.ChangeUser(ctx, name, change)
}

// keepOwners comes before a user gets other IDs. usermod gives away what is in the home, on the way back too.
func (r *Recording) keepOwners(before *user) {
	if before.Entry == nil || before.Entry.Home == "/" {
		return
	}
	if home := r.survey(host.Path(before.Entry.Home)); home.Kind == host.Dir && !home.isEndless {
		r.keepSurveyed(home, change{})
	}
}

func (r *Recording) RemoveUser(ctx context.Context, name string, removal host.UserRemoval) error {
	if before := r.keepUser(name, false); before.Entry != nil && removal.Home {
		r.keepTree(host.Path(before.Entry.Home), change{want: Absent, xattrs: carried()})
		r.keepTree(mailSpool(name), change{want: Absent})
	}
	// userdel takes the user's own group along, which undo must make first.
	r.keepGroup(name)
	r.beforeProgram()
	return r.Host.RemoveUser(ctx, name, removal)
}

func (r *Recording) ChangeShadow(ctx context.Context, name string, change host.ShadowChange) error {
	r.keepUser(name, false)
	r.beforeProgram()
	return r.Host.ChangeShadow(ctx, name, change)
}

func (r *Recording) AddGroup(ctx context.Context, added host.NewGroup) error {
	r.keepGroup(added.Name)
	r.beforeProgram()
	return r.Host.AddGroup(ctx, added)
}

func (r *Recording) ChangeGroup(ctx context.Context, name string, change host.GroupChange) error {
	r.keepGroup(name)
	r.beforeProgram()
	return r.Host.ChangeGroup(ctx, name, change)
}

func (r *Recording) RemoveGroup(ctx context.Context, name string) error {
	r.keepGroup(name)
	r.beforeProgram()
	return r.Host.RemoveGroup(ctx, name)
}
