package rabbitmq

import (
	"context"
	"maps"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// plugins is a command that works while the broker is down, too.
func (n Node) plugins(words ...string) host.Command {
	command := tool.Command(append([]string{"rabbitmq-plugins", "-q"}, words...)...)
	command.User = n.Runas
	command.Dir = "/"
	command.Umask = new(host.Mode(0o022)) // the broker must be able to read the list
	return command
}

func (n Node) pluginKind(name string, options ...string) record.Kind[struct{}] {
	return record.Kind[struct{}]{
		Name: name, Via: n.Runas,
		List: func(ctx context.Context, env *minion.Env) (map[string]struct{}, error) {
			listing, err := ask(ctx, env.View(), n.plugins(append([]string{"list", "--minimal"}, options...)...))
			if err != nil {
				return nil, err
			}
			names := map[string]struct{}{}
			for line := range strings.Lines(listing) {
				if words := strings.Fields(line); len(words) == 1 {
					names[words[0]] = struct{}{}
				}
			}
			return names, nil
		},
	}
}

// Plugins are those that are enabled, by name or because another needs them.
func (n Node) Plugins() record.Kind[struct{}] {
	kind := n.pluginKind("RabbitMQ plugin", "--implicitly-enabled")
	kind.Reverse = n.reversePlugin
	return kind
}

func (n Node) availablePlugins() record.Kind[struct{}] {
	return n.pluginKind("available RabbitMQ plugin")
}

func (n Node) WishPlugin(name string) record.Wish[struct{}] {
	return record.Wish[struct{}]{
		Kind: n.Plugins(),
		Name: name,
		Want: func(ctx context.Context, env *minion.Env, old *struct{}) (struct{}, error) {
			if old != nil {
				return *old, nil
			}
			return struct{}{}, n.checkAvailable(ctx, env, name)
		},
		Put: func(ctx context.Context, _ *minion.Env, h host.Host, _ *struct{}, _ struct{}) error {
			return run(ctx, h, n.plugins("enable", "--", name))
		},
	}
}

// checkAvailable takes any name for a broker that is yet to be installed.
func (n Node) checkAvailable(ctx context.Context, env *minion.Env, name string) error {
	available, err := n.availablePlugins().All(ctx, env)
	if _, exists := available[name]; exists || len(available) == 0 {
		return err
	}
	missing := &diag.Error{Cause: host.Missing("RabbitMQ has no plugin %s", name)}
	return missing.Suggest(name, maps.Keys(available))
}

// PluginRemoval also disables the plugins that need it.
func (n Node) PluginRemoval(name string) record.Removal[struct{}] {
	return record.Removal[struct{}]{
		Kind: n.Plugins(),
		Name: name,
		Delete: func(ctx context.Context, _ *minion.Env, h host.Host) error {
			return run(ctx, h, n.plugins("disable", "--", name))
		},
	}
}
