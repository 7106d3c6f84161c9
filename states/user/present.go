package user

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/group"
	"gosalt/modules/user"
	"gosalt/states"
)

// Present is user.present.
type Present struct {
	user.Account
	OptionalGroups group.Names `salt:"optional_groups" doc:"More groups, of which those that do not exist are left out."`
	RemoveGroups   bool        `salt:"remove_groups" default:"true" doc:"Take the user out of all other groups, even if none is listed."`
	AllowUIDChange bool        `salt:"allow_uid_change" doc:"Allow another uid for an existing user. Files outside the home keep the old one."`
	AllowGIDChange bool        `salt:"allow_gid_change" doc:"Allow another primary group for an existing user."`
	Login
	_ args.Inert `salt:"win_homedrive|win_profile|win_logonscript|win_description"`
}

func (p Present) Validate() error {
	_, _, err := p.Over("")
	return err
}

func (p Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	view := env.View()
	var err error
	if p.Groups, err = p.existingGroups(view); err != nil {
		return states.Plan{}, err
	}
	current, err := view.User(p.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return states.Plan{Preview: states.Report{Comment: "User " + p.Name + " set to be added"}, Apply: p.create}, nil
	}
	if err != nil {
		return states.Plan{}, err
	}
	u := update{Present: p, current: current, pending: value.NewDict()}
	if err := cmp.Or(u.planIDs(view), u.planGroups(view), u.planFields(view), u.planLogin(view)); err != nil {
		return states.Plan{}, err
	}
	if u.pending.Len() == 0 {
		return states.Unchanged("User %s is present and up to date", p.Name), nil
	}
	return states.Plan{Preview: states.Report{Comment: user.Pending("user", u.pending)}, Apply: u.apply}, nil
}

// existingGroups returns the groups with those optional ones that exist.
func (p Present) existingGroups(view host.AccountView) ([]string, error) {
	var found, missing []string
	for i, name := range slices.Concat(p.Groups, p.OptionalGroups) {
		switch _, err := view.Group(name); {
		case err == nil:
			found = append(found, name)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case i < len(p.Groups):
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return nil, host.Lacks(host.Thing{Kind: host.GroupThing, Name: missing[0]}, "The following group(s) are not present: %s", strings.Join(missing, ","))
	}
	return group.Set(found), nil
}

func (p Present) create(ctx context.Context, h host.Host) (states.Report, error) {
	if err := p.Add(ctx, h); err != nil {
		return states.Report{}, err
	}
	changes, err := user.Info(h, p.Name)
	if err != nil {
		return states.Report{}, err
	}
	if !p.CreateHome {
		changes.With("home", value.Str(""))
	}
	u := update{Present: p, pending: value.NewDict()}
	u.Enforce = true
	if err = u.planLogin(h); err == nil && u.pending.Len() > 0 {
		err = h.ChangeShadow(ctx, p.Name, u.login)
	}
	for name, set := range u.pending.All() {
		switch {
		case err != nil:
		case name == value.Str("passwd"):
			changes.With("password", set)
		case name == value.Str("empty_password"):
			changes.With("password", value.Str(""))
		default:
			changes.Set(name, set)
		}
	}
	return states.Report{Comment: "New user " + p.Name + " created", Changes: changes}, err
}
