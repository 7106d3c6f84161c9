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
	"gosalt/internal/host/posix"
	"gosalt/internal/value"
	"gosalt/modules/group"
	"gosalt/modules/user"
	"gosalt/states"
	"gosalt/states/kit/account"
	"gosalt/states/kit/step"
)

type Present struct {
	user.Account
	OptionalGroups group.Names `salt:"optional_groups" doc:"More groups, of which those that do not exist are left out."`
	RemoveGroups   bool        `salt:"remove_groups" default:"true" doc:"If groups is given, even as an empty list, take the user out of all others."`
	AllowUIDChange bool        `salt:"allow_uid_change" doc:"Allow another uid for an existing user. Files outside the home keep the old one."`
	AllowGIDChange bool        `salt:"allow_gid_change" doc:"Allow another primary group for an existing user."`
	PersistHome    bool        `salt:"persist_home" doc:"If the home changes, move its files to the new one."`
	GIDFromName    bool        `salt:"gid_from_name" doc:"The older way to write usergroup: true."`
	Login
	_ args.Inert `salt:"win_homedrive|win_profile|win_logonscript|win_description"`
}

func (p Present) Validate() error {
	_, _, err := p.Over("")
	return err
}

func (p Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return account.Resume(env, thing(p.Name), finish, p.plan)
}

func (p Present) plan(env *states.Env) (states.Plan, error) {
	view := env.View()
	if p.Groups == nil {
		p.RemoveGroups = false
	}
	if p.GIDFromName {
		p.UserGroup = new(true)
	}
	var err error
	p.Groups, err = p.existingGroups(view)
	if err != nil {
		return states.Plan{}, err
	}
	current, err := p.User(view, p.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return p.planNew(env)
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
	begun := note{Before: idsOf(current)}
	return change{Thing: thing(p.Name), Note: begun, Preview: u.preview(), Apply: u.apply}.Plan(env)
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

func (p Present) planNew(env *states.Env) (states.Plan, error) {
	view := env.View()
	preview := states.Report{Comment: "User " + p.Name + " set to be added", Changes: step.Change("name", p.Name)}
	added, err := p.New(view)
	if err != nil {
		return states.Blocked(preview, err)
	}
	begun := note{Added: &added}
	home := host.Path("/").Join(posix.ReadDefaults(view).Home(added))
	if _, err := view.Lstat(home); p.CreateHome && errors.Is(err, fs.ErrNotExist) {
		begun.NewHome = home
	}
	create := func(ctx context.Context, h host.Host) (states.Report, error) { return p.create(ctx, h, added) }
	return change{Thing: thing(p.Name), Note: begun, Preview: preview, Apply: create}.Plan(env)
}

func (p Present) create(ctx context.Context, h host.Host, added host.NewUser) (states.Report, error) {
	if err := h.AddUser(ctx, added); err != nil {
		return states.Report{}, err
	}
	changes, err := user.Info(h, p.Name)
	if err != nil {
		return states.Report{}, err
	}
	if !p.CreateHome {
		changes.With("home", value.Str(""))
	}
	report := states.Report{Comment: "New user " + p.Name + " created", Changes: changes}
	u := update{Present: p, pending: value.NewDict()}
	u.Enforce = true
	if err := u.planLogin(h); err != nil || u.pending.Len() == 0 {
		return report, err
	}
	if err := h.ChangeShadow(ctx, p.Name, u.login); err != nil {
		return report, err
	}
	for name, set := range u.pending.All() {
		switch name {
		case value.Str("passwd"):
			changes.With("password", set)
		case value.Str("empty_password"):
			changes.With("password", value.Str(""))
		default:
			changes.Set(name, set)
		}
	}
	return report, nil
}

func (p Present) Owns() []host.Thing { return []host.Thing{thing(p.Name)} }
