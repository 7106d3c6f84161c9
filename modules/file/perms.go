package file

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// checkPermsCall serves formulas' own states, which hand over the result that they have so far.
type checkPermsCall struct {
	Path   Name        `salt:"name,required" doc:"The path."`
	Result *value.Dict `salt:"ret" doc:"The result to add the changes to; by default a new one."`
	Ownership
	Mode   *host.Mode `salt:"mode" doc:"The permissions."`
	Attrs  string     `salt:"attrs" doc:"Refused; it only keeps Salt's order of arguments."`
	Follow bool       `salt:"follow_symlinks" doc:"If the path is a link, change what it leads to."`

	_ args.Unsupported `salt:"seuser|serole|setype|serange"`
}

func (c *checkPermsCall) Validate() error {
	if c.Attrs != "" {
		return fmt.Errorf("the argument attrs is %w", args.ErrUnsupported)
	}
	return nil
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
	wanted, err := c.Ownership.Attrs(h)
	if err != nil {
		return nil, err
	}
	wanted.Mode = c.Mode
	drift, drifted := Drift(info, wanted)
	result := c.resultWith(drift)
	if drifted {
		if err := h.SetAttrs(path, drift); err != nil {
			return nil, err
		}
		if h.RunMode() == host.Preview {
			result.With("result", value.None)
		}
	}
	before := value.NewDict().With("luser", UserName(h, info.UID)).With("lgroup", GroupName(h, info.GID)).
		With("lmode", value.Str(info.Mode.String()))
	return value.NewTuple(result, before), nil
}

func (c *checkPermsCall) resultWith(drift host.Attrs) *value.Dict {
	result := value.NewDict().With("name", value.Str(c.Path)).With("comment", value.Str("")).
		With("result", value.Bool(true))
	if c.Result.Len() > 0 {
		result = value.DeepCopy(c.Result)
	}
	changes, ok := result.Field("changes").(*value.Dict)
	if !ok {
		changes = value.NewDict()
	}
	return result.With("changes", c.Describe(drift, changes))
}
