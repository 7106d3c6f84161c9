package user

import (
	"context"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/group"
)

// Account holds the arguments that user.add and user.present share.
type Account struct {
	Name   string      `salt:"name,required" doc:"The user."`
	UID    ID          `salt:"uid" doc:"The user's number; the next free one by default."`
	GID    string      `salt:"gid" doc:"The primary group, by name or number. It must exist."`
	Groups group.Names `salt:"groups" doc:"The supplementary groups, which must exist. Left out, those of an existing user stay."`
	Home   string      `salt:"home" doc:"The home directory."`
	Shell  string      `salt:"shell" doc:"The login shell."`
	Unique bool        `salt:"unique" default:"true" doc:"Refuse a uid that another user has."`
	System bool        `salt:"system" doc:"Take a new user's numbers from the system's range."`
	Description
	CreateHome bool       `salt:"createhome" default:"true" doc:"Create the home directory if it is missing."`
	_          args.Inert `salt:"loginclass"`
	NoLogInit  bool       `salt:"nologinit" doc:"Leave a new user out of lastlog and faillog."`
	UserGroup  *bool      `salt:"usergroup" doc:"Whether the primary group is one with the user's name; by default, as the system is set up."`
	group.Libuser
}

// ID is a user's or group's number, or none. Templates write an absent one as empty text.
type ID struct{ Number *int }

func (i *ID) DecodeArg(given value.Value) error {
	if given == value.Str("") {
		return nil
	}
	return args.Decode(&i.Number, given)
}

// PrimaryGID returns the primary group that the arguments ask for, if they ask for one that exists.
func (a Account) PrimaryGID(view host.AccountView) (*int, error) {
	if a.GID != "" {
		primary, err := group.Find(view, a.GID)
		return &primary.GID, err
	}
	if a.UserGroup != nil && *a.UserGroup {
		if own, err := view.Group(a.Name); err == nil {
			return &own.GID, nil
		}
	}
	return nil, nil
}

// New returns the user for useradd.
func (a Account) New(view host.AccountView) (host.NewUser, error) {
	gecos, _, err := a.Over("")
	if err != nil {
		return host.NewUser{}, err
	}
	// useradd would try to create this group again.
	if a.GID == "" && a.UserGroup == nil && slices.Contains(a.Groups, a.Name) {
		a.UserGroup = new(true)
	}
	gid, err := a.PrimaryGID(view)
	if err != nil {
		return host.NewUser{}, err
	}
	return host.NewUser{
		Name: a.Name, UID: a.UID.Number, GID: gid, Groups: a.Groups, Gecos: gecos, Home: a.Home, Shell: a.Shell,
		OwnGroup: a.UserGroup, System: a.System, NonUnique: !a.Unique, CreateHome: a.CreateHome, NoLogInit: a.NoLogInit,
	}, nil
}

type add struct {
	Account
	group.Local
}

func (a add) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	added, err := a.New(h)
	if err != nil {
		return nil, err
	}
	return group.Done(h.AddUser(ctx, added))
}

type remove struct {
	subject
	Home  bool `salt:"remove" doc:"Remove the home directory and mail too."`
	Force bool `salt:"force" doc:"Go ahead although the user is logged in. With remove, also remove a home directory that another user shares or owns."`
	group.Libuser
}

func (r remove) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return group.Done(h.RemoveUser(ctx, r.Name, host.UserRemoval{Home: r.Home, Force: r.Force}))
}
