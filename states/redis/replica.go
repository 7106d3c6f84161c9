package redis

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/kit/connection"
	"gosalt/modules/redis"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Replica struct {
	Name             string          `salt:"name,required" doc:"The sentinel's name for the master."`
	SentinelHost     string          `salt:"sentinel_host" doc:"The sentinel; by default the setting redis_sentinel.host, or this machine."`
	SentinelPort     connection.Port `salt:"sentinel_port" doc:"Its port; by default the setting redis_sentinel.port, or 26379."`
	SentinelPassword string          `salt:"sentinel_password" doc:"Its password; by default the setting redis_sentinel.password."`
	redis.Server
}

func (r Replica) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	sentinel := redis.Server{Host: r.SentinelHost, Port: r.SentinelPort, Password: r.SentinelPassword}
	wanted, err := sentinel.Watched(ctx, env.Env, r.Name)
	if err != nil {
		return states.Plan{}, err
	}
	client, err := r.Open(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	addresses, err := env.Query(ctx, "network.ip_addrs", value.Args{})
	if err != nil {
		return states.Plan{}, err
	}
	own, _ := value.Items(addresses)
	isHere := connection.IsLocal(wanted.Host) || value.Contains(own, value.Str(wanted.Host))
	if isHere && client.ListensAt(wanted.Port) {
		return states.Unchanged("This server is the master"), nil
	}
	old, err := client.Followed(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if old == wanted {
		return states.Unchanged("The server is a replica of the master already"), nil
	}
	follow := func(ctx context.Context, h host.Host) error { return client.Follow(ctx, h, wanted) }
	changes := modules.OldAndNew(old.Dict(), wanted.Dict())
	return step.Plan("The server would become a replica", "The server became a replica", changes, follow), nil
}
