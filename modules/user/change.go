package user

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/group"
)

func (s subject) change(ctx context.Context, h host.Host, change host.UserChange) (value.Value, error) {
	return group.Done(h.ChangeUser(ctx, s.Name, change))
}

type rename struct {
	subject
	NewName string `salt:"new_name,required" doc:"The new name."`
}

func (r rename) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return r.change(ctx, h, host.UserChange{Name: &r.NewName})
}

type changeUID struct {
	subject
	UID int `salt:"uid,required" doc:"The new number."`
}

func (c changeUID) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.change(ctx, h, host.UserChange{UID: &c.UID})
}

type changeGID struct {
	subject
	GID string `salt:"gid,required" doc:"The group, by name or number."`
}

func (c changeGID) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	primary, err := group.Find(h, c.GID)
	if err != nil {
		return nil, err
	}
	return c.change(ctx, h, host.UserChange{GID: &primary.GID})
}

type changeShell struct {
	subject
	Shell string `salt:"shell,required" doc:"The new shell."`
}

func (c changeShell) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.change(ctx, h, host.UserChange{Shell: &c.Shell})
}

type changeHome struct {
	subject
	Home    string `salt:"home,required" doc:"The new directory."`
	Persist bool   `salt:"persist" doc:"Move the old directory there."`
}

func (c changeHome) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return c.change(ctx, h, host.UserChange{Home: &c.Home, MoveHome: c.Persist})
}

type changeGroups struct {
	subject
	Groups group.Names `salt:"groups,required" doc:"The groups."`
	Append bool        `salt:"append" doc:"Keep the user's other groups."`
}

func (c changeGroups) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	groups := []string(c.Groups)
	if c.Append {
		current, err := Memberships(h, c.Name)
		if err != nil {
			return nil, err
		}
		groups = group.Set(current, groups)
	}
	return c.change(ctx, h, host.UserChange{Groups: &groups})
}
