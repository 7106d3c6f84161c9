package file

import (
	"context"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

// checkPermsCall serves formulas' own states, which hand over the result that they have so far.
type checkPermsCall struct {
	Path   Name        `salt:"name,required" doc:"The path."`
	Result *value.Dict `salt:"ret" doc:"The result to add the changes to; by default a new one."`
	Ownership
	Mode   *host.Mode `salt:"mode" doc:"The permissions."`
	Flags  *Flags     `salt:"attrs" doc:"All the letters of chattr that a file is to have."`
	Follow bool       `salt:"follow_symlinks" doc:"If the path is a link, change what it leads to."`

	_ args.Unsupported `salt:"seuser|serole|setype|serange"`
}

func (c *checkPermsCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	locate := c.Path.On
	if c.Follow {
		locate = c.Path.Resolve
	}
	path, err := locate(h)
	if err != nil {
		return nil, err
	}
	info, err := described{Subject: Subject{Name(path)}}.stat(h)
	if err != nil {
		return nil, err
	}
	wanted, err := c.Attrs(h)
	if err != nil {
		return nil, err
	}
	wanted.Mode = c.Mode
	drift, drifted := Drift(info, wanted)
	changes := c.Describe(drift, value.NewDict())
	if drifted {
		if err := h.SetAttrs(path, drift); err != nil {
			return nil, err
		}
	}
	if c.Flags != nil && info.Kind == host.File {
		if err := c.setFlags(h, path, changes); err != nil {
			return nil, err
		}
	}
	result := c.resultWith(changes)
	if changes.Len() > 0 && h.RunMode() == host.Preview {
		result.With("result", value.None)
	}
	before := value.NewDict().With("luser", UserName(h, info.UID)).With("lgroup", GroupName(h, info.GID)).
		With("lmode", value.Str(info.Mode.String()))
	return value.NewTuple(result, before), nil
}

func (c *checkPermsCall) setFlags(h host.Host, path host.Path, changes *value.Dict) error {
	return ChangeFlags(h, path, func(old Flags) Flags {
		if c.Flags.Over(old) != old {
			changes.With("attrs", modules.OldAndNew(value.Str(old.String()), value.Str(c.Flags.String())))
		}
		return c.Flags.Over(old)
	})
}

func (c *checkPermsCall) resultWith(more *value.Dict) *value.Dict {
	result := value.NewDict().With("name", value.Str(c.Path)).With("comment", value.Str("")).
		With("result", value.Bool(true))
	if c.Result.Len() > 0 {
		result = value.DeepCopy(c.Result)
	}
	changes, ok := result.Field("changes").(*value.Dict)
	if !ok {
		changes = value.NewDict()
	}
	value.Update(changes, more, false)
	return result.With("changes", changes)
}
