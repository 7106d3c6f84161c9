package selinux

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Relabel changes the parts of a label that wanted has. With persist, a rule keeps restorecon from undoing that.
func Relabel(ctx context.Context, env *minion.Env, h host.Host, path host.Path, wanted Label, persist bool) error {
	info, err := h.Lstat(path)
	if err != nil {
		return err
	}
	old, err := LabelOf(h, path)
	if err != nil {
		return err
	}
	label := wanted.Over(old).Over(Label{User: "system_u", Role: "object_r", Level: "s0"})
	switch {
	case wanted.Over(old) == old:
		return nil
	case label.Type == "" && h.RunMode().IsReal():
		return fmt.Errorf("%s has no SELinux label, so it needs a type too", path)
	case label.Type == "":
		return nil // the kernel would have labelled it
	case persist:
		pattern := strings.ReplaceAll(regexp.QuoteMeta(string(path)), " ", `\x20`)
		rule := FileRule{Pattern: pattern, Kind: "a", Type: Name(label.Type)}
		rule.User = Name(wanted.User)
		rule.Level = wanted.Level
		if err := rule.Set(ctx, env, h); err != nil {
			return err
		}
	}
	return label.Put(h, path, info.ID)
}

type getLabelCall struct {
	Path host.Path `salt:"path,required" doc:"The file."`
}

func (c getLabelCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	label, err := LabelOf(h, c.Path)
	if err != nil || label == (Label{}) {
		return value.Str("No selinux context information is available for " + c.Path), nil
	}
	return value.Str(label.String()), nil
}

type setLabelCall struct {
	getLabelCall
	User    Name   `salt:"user" doc:"The SELinux user."`
	Role    Name   `salt:"role" doc:"The role."`
	Type    Name   `salt:"type" doc:"The type."`
	Range   string `salt:"range" doc:"The level or range."`
	Persist bool   `salt:"persist" doc:"Also add a rule for the path to the policy."`
}

func (c setLabelCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	wanted := Label{User: string(c.User), Role: string(c.Role), Type: string(c.Type), Level: c.Range}
	path, err := h.Resolve(c.Path)
	if err == nil {
		err = Relabel(ctx, env, h, path, wanted, c.Persist)
	}
	if err != nil {
		return nil, err
	}
	return getLabelCall{path}.Call(ctx, env, h)
}
