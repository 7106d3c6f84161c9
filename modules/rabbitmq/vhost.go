package rabbitmq

import (
	"context"
	"errors"
	"maps"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

const usualVhost = "/"

func (n Node) Vhosts() record.Kind[struct{}] {
	return record.Kind[struct{}]{
		Name: "RabbitMQ vhost", Via: n.Runas, Stock: map[string]struct{}{usualVhost: {}}, Reverse: n.reverseVhost,
		List: func(ctx context.Context, env *minion.Env) (map[string]struct{}, error) {
			all, err := n.definitions(ctx, env)
			if err != nil {
				return nil, err
			}
			vhosts := map[string]struct{}{}
			for _, vhost := range all.Vhosts {
				vhosts[vhost.Name] = struct{}{}
			}
			return vhosts, nil
		},
	}
}

func (n Node) WishVhost(name string) record.Wish[struct{}] {
	return record.Wish[struct{}]{
		Kind: n.Vhosts(),
		Name: name,
		Want: func(context.Context, *minion.Env, *struct{}) (struct{}, error) { return struct{}{}, nil },
		Put: func(ctx context.Context, _ *minion.Env, h host.Host, _ *struct{}, _ struct{}) error {
			return run(ctx, h, n.ctl(h, []string{"add_vhost"}, name))
		},
	}
}

// VhostRemoval takes its queues, policies and permissions along.
func (n Node) VhostRemoval(name string) record.Removal[struct{}] {
	return record.Removal[struct{}]{
		Kind: n.Vhosts(),
		Name: name,
		Delete: func(ctx context.Context, env *minion.Env, h host.Host) error {
			err := run(ctx, h, n.ctl(h, []string{"delete_vhost"}, name))
			if !errors.Is(err, host.ErrDeferred) {
				return err
			}
			if err := n.foreseeEmptied(ctx, env, h, name); err != nil {
				return err
			}
			return err
		},
	}
}

func (n Node) foreseeEmptied(ctx context.Context, env *minion.Env, h host.Host, vhost string) error {
	policies, err := n.Policies(vhost).All(ctx, env)
	if err != nil {
		return err
	}
	for name := range policies {
		h.Foresee(n.Policies(vhost).Thing(name), nil)
	}
	users, err := n.Users().All(ctx, env)
	if err != nil {
		return err
	}
	left := map[string]*User{}
	for name, user := range users {
		user.Permissions = maps.Clone(user.Permissions)
		delete(user.Permissions, vhost)
		left[name] = &user
	}
	return n.Users().Become(ctx, h, left, func(context.Context, host.Host) error { return host.ErrDeferred })
}
