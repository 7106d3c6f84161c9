package alternatives

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[display]("alternatives.display", "Returns what update-alternatives displays about a name."),
		modules.Define[showLink]("alternatives.show_link", "Returns the link of a name, or False."),
		modules.Define[showCurrent]("alternatives.show_current", "Returns the choice in use, or False."),
		modules.Define[checkExists]("alternatives.check_exists", "Tells whether a path is a choice."),
		modules.Define[checkInstalled]("alternatives.check_installed", "Tells whether a path is the choice in use."),
		modules.Define[install]("alternatives.install", "Adds a choice."),
		modules.Define[remove]("alternatives.remove", "Removes a choice."),
		modules.Define[auto]("alternatives.auto", "Lets priorities decide."),
		modules.Define[set]("alternatives.set", "Picks a choice."),
	}
}

// Named is the argument that names a group.
type Named struct {
	Name string `salt:"name,required" doc:"The generic name, such as editor."`
}

// Chosen holds the arguments that name a choice.
type Chosen struct {
	Named
	Path host.Path `salt:"path,required" doc:"The program that the name can stand for."`
}

// Offered holds the arguments that describe a new choice.
type Offered struct {
	Named
	Link     host.Path `salt:"link,required" doc:"The link that users run, such as /usr/bin/editor."`
	Path     host.Path `salt:"path,required" doc:"The program that it can lead to."`
	Priority int       `salt:"priority,required" doc:"The highest is used, unless a choice was set."`
}

func (o Offered) Validate() error {
	if o.Link == o.Path {
		return errors.New("link and path cannot be the same")
	}
	if o.Priority < math.MinInt32 || o.Priority > math.MaxInt32 {
		return fmt.Errorf("the priority %d is out of range", o.Priority)
	}
	return nil
}

func (n Named) run(ctx context.Context, h host.Host, change func(Group) Change) (value.Value, error) {
	group, err := Read(h, n.Name)
	if err != nil {
		return nil, err
	}
	said, err := change(group).Run(ctx, h)
	return value.Str(said), err
}

func textOrFalse(text string) value.Value {
	if text == "" {
		return value.Bool(false)
	}
	return value.Str(text)
}

type display struct{ Named }

func (d display) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	group, err := Read(h, d.Name)
	if err != nil || group.Choices == nil {
		return value.Str("update-alternatives: error: no alternatives for " + d.Name), err
	}
	said, err := tool.Ask(ctx, h, tool.Command("update-alternatives", "--display", d.Name))
	return value.Str(said), err
}

type showLink struct{ Named }

func (s showLink) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	group, err := Read(h, s.Name)
	return textOrFalse(group.Link), err
}

type showCurrent struct{ Named }

func (s showCurrent) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	group, err := Read(h, s.Name)
	return textOrFalse(group.Current), err
}

type checkExists struct{ Chosen }

func (c checkExists) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	group, err := Read(h, c.Name)
	return value.Bool(group.Has(string(c.Path))), err
}

type checkInstalled struct{ Chosen }

func (c checkInstalled) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	group, err := Read(h, c.Name)
	return value.Bool(group.Current == string(c.Path)), err
}

type install struct{ Offered }

func (i install) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return i.run(ctx, h, func(g Group) Change { return g.Install(i.Link, Choice{string(i.Path), i.Priority}) })
}

type remove struct{ Chosen }

func (r remove) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return r.run(ctx, h, func(g Group) Change { return g.Remove(string(r.Path)) })
}

type auto struct{ Named }

func (a auto) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return a.run(ctx, h, Group.Auto)
}

type set struct{ Chosen }

func (s set) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return s.run(ctx, h, func(g Group) Change { return g.Set(string(s.Path)) })
}
