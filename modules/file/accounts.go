package file

import (
	"context"
	"errors"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type userToUIDCall struct {
	User string `salt:"user" doc:"The user; by default the running one."`
}

func (c *userToUIDCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	uid, _ := h.Self()
	attrs, err := Ownership{User: c.User}.Attrs(h)
	return numberOrEmpty(attrs.UID, uid, err)
}

type groupToGIDCall struct {
	Group string `salt:"group" doc:"The group; by default the running one."`
}

func (c *groupToGIDCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	_, gid := h.Self()
	attrs, err := Ownership{Group: c.Group}.Attrs(h)
	return numberOrEmpty(attrs.GID, gid, err)
}

func numberOrEmpty(found *int, own int, err error) (value.Value, error) {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return value.Str(""), nil
	case found == nil:
		return value.Int(own), err
	}
	return value.Int(*found), err
}

type uidToUserCall struct {
	UID int `salt:"uid,required" doc:"The number."`
}

func (c *uidToUserCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return UserName(h, c.UID), nil
}

type gidToGroupCall struct {
	GID int `salt:"gid,required" doc:"The number."`
}

func (c *gidToGroupCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return GroupName(h, c.GID), nil
}

type chownCall struct {
	Subject
	Ownership
}

func (c *chownCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.None, c.set(h, c.Path.Resolve)
}

type lchownCall struct{ chownCall }

func (c *lchownCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.None, c.set(h, c.Path.On)
}

func (c *chownCall) set(h host.Host, locate func(host.View) (host.Path, error)) error {
	path, err := locate(h)
	if err != nil {
		return err
	}
	attrs, err := c.Attrs(h)
	if err != nil {
		return err
	}
	return h.SetAttrs(path, attrs)
}

type chgrpCall struct {
	Subject
	Group string `salt:"group,required" doc:"The group, by name or number."`
}

func (c *chgrpCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return (&chownCall{c.Subject, Ownership{Group: c.Group}}).Call(ctx, env, h)
}

type setModeCall struct {
	Subject
	Mode host.Mode `salt:"mode,required" doc:"The permissions."`
}

func (c *setModeCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	path, err := c.Path.Resolve(h)
	if err != nil {
		return nil, err
	}
	return value.Str(c.Mode.String()), h.SetAttrs(path, host.Attrs{Mode: &c.Mode})
}
