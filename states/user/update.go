package user

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/group"
	"gosalt/modules/shadow"
	"gosalt/modules/user"
	"gosalt/states"
	"gosalt/states/kit/account"
)

// update is what an existing user lacks.
type update struct {
	Present
	current host.User
	// pending names the changes in Salt's words.
	pending *value.Dict
	// leaving are the groups that the user loses.
	leaving []string

	account     host.UserChange
	login       host.ShadowChange
	missingHome host.Path
}

func (u *update) planIDs(view host.AccountView) error {
	gid, err := u.PrimaryGID(view)
	// The user's primary group need not have an entry.
	if err != nil && u.GID != fmt.Sprint(u.current.GID) {
		return err
	}
	if err == nil {
		u.account.GID = differing(u.pending, "gid", gid, u.current.GID)
	}
	u.account.UID = differing(u.pending, "uid", u.UID.Number, u.current.UID)
	u.account.NonUnique = u.account.UID != nil && !u.Unique
	const refusal = "changing %[1]s (%[2]d -> %[3]d) not permitted, set allow_%[1]s_change to True to force this change"
	switch {
	case u.account.UID != nil && !u.AllowUIDChange:
		return fmt.Errorf(refusal, "uid", u.current.UID, *u.account.UID)
	case u.account.GID != nil && !u.AllowGIDChange:
		return fmt.Errorf(refusal, "gid", u.current.GID, *u.account.GID)
	}
	return nil
}

// planGroups does not count the primary group, nor the user's own unless it is asked for.
func (u *update) planGroups(view host.AccountView) error {
	now, err := user.Memberships(view, u.Name)
	if err != nil {
		return err
	}
	primary, _ := view.GroupByID(*cmp.Or(u.account.GID, &u.current.GID))
	uncounted := []string{primary.Name}
	if !slices.Contains(u.Groups, u.Name) {
		uncounted = append(uncounted, u.Name)
	}
	if u.RemoveGroups {
		u.leaving = group.Without(now, slices.Concat(u.Groups, uncounted))
	}
	joining := group.Without(u.Groups, slices.Concat(now, uncounted))
	if len(joining)+len(u.leaving) == 0 {
		return nil
	}
	wanted := group.Set(group.Without(now, u.leaving), joining)
	u.account.Groups = &wanted
	u.pending.With("groups", value.Strings(group.Without(wanted, uncounted)))
	return nil
}

func (u *update) planFields(view host.FileView) error {
	if u.Home != "" && u.Home != u.current.Home {
		u.account.Home = &u.Home
		u.account.MoveHome = u.PersistHome
		u.pending.With("home", value.Str(u.Home))
	}
	if home, err := host.ParsePath(cmp.Or(u.Home, u.current.Home)); err == nil && u.CreateHome {
		info, err := host.OrAbsent(view.Stat(home))
		if err != nil {
			return err
		}
		// A home such as /dev/null is meant as none.
		if info.Kind == host.Absent {
			u.missingHome = home
			u.pending.With("homeDoesNotExist", value.Str(home))
		}
	}
	if u.Shell != "" && u.Shell != u.current.Shell {
		u.account.Shell = &u.Shell
		u.pending.With("shell", value.Str(u.Shell))
	}
	gecos, parts, err := u.Over(u.current.Gecos)
	if parts.Len() > 0 {
		u.account.Gecos = &gecos
		value.Update(u.pending, parts, false)
	}
	return err
}

func (u *update) planLogin(view host.AccountView) error {
	entry, err := u.entry(view, u.Name)
	if err == nil {
		u.login, err = u.difference(entry, u.pending)
	}
	return err
}

func (u *update) preview() states.Report {
	report := states.Report{Comment: account.Pending("user", u.pending), Changes: u.pending.Copy()}
	if len(u.leaving) > 0 {
		report.Comment += "The user is set to be removed from: " + strings.Join(u.leaving, ", ")
	}
	report.Changes.Delete(value.Str("homeDoesNotExist"))
	if report.Changes.Len() == 0 {
		report.Cosmetic = true
		report.Warnings = []string{"The run creates the missing home but, as in Salt, reports no change for that."}
	}
	return report
}

// apply reports what differs afterwards, also if a step has failed.
func (u *update) apply(ctx context.Context, h host.Host) (states.Report, error) {
	before, err := u.describe(h)
	if err != nil {
		return states.Report{}, err
	}
	err = u.change(ctx, h)
	after, unreadable := u.describe(h)
	changes := value.NewDict()
	for name, now := range after.All() {
		if !value.Equal(now, before.Get(name)) {
			changes.Set(name, now)
		}
	}
	if changes.Field("passwd") != nil {
		changes.With("passwd", redacted)
	}
	comment := "Updated user " + u.Name
	if u.missingHome != "" && changes.Len() == 0 && err == nil {
		// As in Salt, that alone is no change of the account, and triggers nothing.
		comment = fmt.Sprintf("Created the missing home %s of user %s", u.missingHome, u.Name)
	}
	return states.Report{Comment: comment, Changes: changes}, cmp.Or(err, unreadable)
}

func (u *update) describe(view host.AccountView) (*value.Dict, error) {
	described, err := user.Info(view, u.Name)
	if err != nil || u.login == (host.ShadowChange{}) {
		return described, err
	}
	entry, err := u.entry(view, u.Name)
	value.Update(described, shadow.Info(entry), false)
	return described, err
}

func (u *update) change(ctx context.Context, h host.Host) error {
	if u.account != (host.UserChange{}) {
		if err := h.ChangeUser(ctx, u.Name, u.account); err != nil {
			return err
		}
	}
	if u.login != (host.ShadowChange{}) {
		if err := h.ChangeShadow(ctx, u.Name, u.login); err != nil {
			return err
		}
	}
	if u.missingHome == "" {
		return nil
	}
	// The parents stay root's, as they may hold other users' homes.
	attrs := host.Attrs{Mode: new(host.Mode(0o755))}
	if err := host.MakeDirs(h, u.missingHome.Dir(), attrs); err != nil {
		return err
	}
	attrs.UID = cmp.Or(u.account.UID, &u.current.UID)
	attrs.GID = cmp.Or(u.account.GID, &u.current.GID)
	return host.MakeDirs(h, u.missingHome, attrs)
}
