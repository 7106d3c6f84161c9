// Package gem installs and lists Ruby's gems, and keeps the servers that they come from.
package gem

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[installCall]("gem.install", "Installs gems."),
		modules.Define[listCall]("gem.list", "Maps the installed gems to their versions."),
		modules.Define[addSourceCall]("gem.sources_add", "Adds a server of gems."),
		modules.Define[listSourcesCall]("gem.sources_list", "Lists the servers of gems."),
		modules.Define[removeSourceCall]("gem.sources_remove", "Removes a server of gems."),
		modules.Define[uninstallCall]("gem.uninstall", "Removes all versions of gems."),
		modules.Define[updateCall]("gem.update", "Installs the newest versions of gems."),
		modules.Define[versionCall]("gem.version", "Returns the version of RubyGems."),
	}
}

// names are a list, or text with blanks between them.
type names []Name

func (n *names) DecodeArg(given value.Value) error {
	if text, ok := given.(value.Str); ok {
		given = value.Strings(strings.Fields(string(text)))
	}
	if !value.Truth(given) {
		return args.Mismatch("the names of gems", given)
	}
	return args.Decode((*[]Name)(n), given)
}

func printed(text string, err error) (value.Value, error) {
	if err != nil && !errors.Is(err, tool.ErrGuessed) {
		return nil, err
	}
	return value.Str(text), nil
}

type installCall struct {
	Gems names `salt:"gems,required" doc:"The gems."`
	Installation
}

func (c installCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return printed(c.Install(ctx, h, c.Gems...))
}

type uninstallCall struct {
	Gems names `salt:"gems,required" doc:"The gems."`
	Ruby
}

func (c uninstallCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return printed(c.Uninstall(ctx, h, c.Gems...))
}

type updateCall uninstallCall

func (c updateCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return printed(c.run(ctx, h, append([]string{"update"}, texts(c.Gems)...)...))
}

type versionCall struct{ Ruby }

func (c versionCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return printed(c.ask(ctx, h, "--version"))
}

type listCall struct {
	Prefix string `salt:"prefix" doc:"Only those whose names hold this text."`
	Ruby
}

func (c listCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	all, err := c.Gems().All(ctx, env)
	if err != nil {
		return nil, err
	}
	found := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if strings.Contains(strings.ToLower(name), strings.ToLower(c.Prefix)) {
			found.With(name, value.Strings(all[name].Versions))
		}
	}
	return found, nil
}

type listSourcesCall struct{ Ruby }

func (c listSourcesCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	urls, err := c.sources(ctx, h)
	if err != nil && !errors.Is(err, tool.ErrGuessed) {
		return nil, err
	}
	return value.Strings(urls), nil
}

type addSourceCall struct {
	Source Source `salt:"source_uri,required" doc:"The server's URL."`
	Ruby
}

func (c addSourceCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return printed(c.Source.Name()+" added to sources", c.AddSource(ctx, h, c.Source))
}

type removeSourceCall addSourceCall

func (c removeSourceCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return printed(c.Source.Name()+" removed from sources", c.RemoveSource(ctx, h, c.Source))
}
