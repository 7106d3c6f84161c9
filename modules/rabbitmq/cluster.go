package rabbitmq

import (
	"context"
	"errors"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// Members are the nodes of this one's cluster, such as rabbit@mq1. A simulated node lists not even itself.
func (n Node) Members() record.Kind[struct{}] {
	type status struct {
		Disk []string `json:"disk_nodes"`
		RAM  []string `json:"ram_nodes"`
	}
	return record.Kind[struct{}]{
		Name: "RabbitMQ cluster member", Via: n.Runas,
		List: func(ctx context.Context, env *minion.Env) (map[string]struct{}, error) {
			cluster, err := look[status](ctx, env, n, "cluster_status", "--formatter", "json")
			if err != nil {
				return nil, err
			}
			members := map[string]struct{}{}
			for _, name := range slices.Concat(cluster.Disk, cluster.RAM) {
				members[name] = struct{}{}
			}
			return members, nil
		},
	}
}

// Peer is a node of the cluster to join.
type Peer struct {
	Host string `salt:"host,required" doc:"The machine of a node of the cluster."`
	User string `salt:"user" default:"rabbit" doc:"That node's name, before the @."`
	RAM  bool   `salt:"ram_node" doc:"Join as a node that keeps its definitions in memory."`
}

// WishMember replaces this node's definitions and messages with the cluster's.
func (n Node) WishMember(peer Peer) record.Wish[struct{}] {
	name := peer.User + "@" + peer.Host
	task := []string{"join_cluster"}
	if peer.RAM {
		task = append(task, "--ram")
	}
	join := func(ctx context.Context, h host.Host) error {
		if err := run(ctx, h, n.ctl(h, []string{"stop_app"})); err != nil {
			return err
		}
		joinErr := run(ctx, h, n.ctl(h, task, name))
		// Whatever came of that, the broker must serve again.
		return errors.Join(joinErr, run(context.WithoutCancel(ctx), h, n.ctl(h, []string{"start_app"})))
	}
	return record.Wish[struct{}]{
		Kind: n.Members(),
		Name: name,
		Want: func(context.Context, *minion.Env, *struct{}) (struct{}, error) { return struct{}{}, nil },
		Put: func(ctx context.Context, _ *minion.Env, h host.Host, _ *struct{}, _ struct{}) error {
			// A simulation cannot foresee the cluster's vhosts and users.
			return h.Opaquely(func() error { return join(ctx, h) })
		},
	}
}
