// Package ipset reads and changes the kernel's IP sets. One ipset save answers for all sets and entries.
package ipset

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Version]("ipset.version", "Returns the version of ipset."),
		modules.Define[CheckSet]("ipset.check_set", "Reports whether a set exists."),
		modules.Define[NewSet]("ipset.new_set", "Creates a set."),
		modules.Define[DeleteSet]("ipset.delete_set", "Removes a set."),
		modules.Define[Check]("ipset.check", "Reports whether a set has an entry."),
		modules.Define[Check]("ipset.test", "The same as ipset.check."),
		modules.Define[Add]("ipset.add", "Adds an entry to a set."),
		modules.Define[Delete]("ipset.delete", "Removes an entry from a set."),
		modules.Define[Flush]("ipset.flush", "Empties a set, or all."),
	}
}

type Version struct{}

func (*Version) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	said, err := tool.Ask(ctx, h, tool.Command("ipset", "--version"))
	if err != nil {
		return nil, err
	}
	return value.Str(append(strings.Fields(said), "", "")[1]), nil
}

// AnyFamily is an argument that Salt takes and never needs, since a set's name is unique across families.
type AnyFamily struct {
	Family Family `salt:"family" doc:"Has no effect: a set has the family that it was created with."`
}

type CheckSet struct {
	Name Name `salt:"name,required" doc:"The set."`
	AnyFamily
}

func (c *CheckSet) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	set, err := Sets().Find(ctx, env, string(c.Name))
	if err != nil {
		return nil, err
	}
	return value.Bool(set != nil), nil
}

func outcome(answer value.Value, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	return answer, nil
}

type NewSet struct{ Spec }

func (n *NewSet) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return outcome(value.Bool(true), n.Create(ctx, h))
}

type DeleteSet CheckSet

func (d *DeleteSet) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return outcome(value.Bool(true), d.Name.Destroy(ctx, h))
}

// Edit opens a set that must exist.
func (n Name) Edit(ctx context.Context, env *minion.Env) (*Edit, error) {
	set, err := Sets().Need(ctx, env, string(n))
	if err != nil {
		return nil, err
	}
	return NewEdit(env, n, *set), nil
}

type Check struct {
	Name  Name  `salt:"name,required" doc:"The set."`
	Entry Entry `salt:"entry,required" doc:"Such as 192.0.2.0/24, perhaps with options."`
	AnyFamily
}

func (c *Check) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	edit, err := c.Name.Edit(ctx, env)
	if err != nil {
		return nil, err
	}
	has, err := edit.Has(ctx, c.Entry)
	return outcome(value.Bool(has), err)
}

type Add struct {
	Check
	Extras
}

func (a *Add) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edit, err := a.Name.Edit(ctx, env)
	if err != nil {
		return nil, err
	}
	if err := edit.Add(ctx, a.Entry, a.Extras); err != nil {
		return nil, err
	}
	if edit.Added == nil {
		return value.Str("Warn: Entry " + a.Entry.element + " already exists in set " + string(a.Name)), nil
	}
	return outcome(value.Str("Success"), edit.Run(ctx, h))
}

type Delete Check

func (d *Delete) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edit, err := d.Name.Edit(ctx, env)
	if err != nil {
		return nil, err
	}
	if err := edit.Delete(ctx, d.Entry); err != nil {
		return nil, err
	}
	return outcome(value.Str("Success"), edit.Run(ctx, h))
}

type Flush struct {
	Name Name `salt:"name" doc:"The set; by default all."`
	AnyFamily
}

func (f *Flush) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	all, err := Sets().All(ctx, env)
	if err != nil {
		return nil, err
	}
	names := []string{string(f.Name)}
	if f.Name == "" {
		names = slices.Sorted(maps.Keys(all))
	}
	for _, name := range names {
		edit := NewEdit(env, Name(name), all[name])
		edit.Flush()
		if err := edit.Run(ctx, h); err != nil {
			return nil, err
		}
	}
	return value.Bool(true), nil
}
