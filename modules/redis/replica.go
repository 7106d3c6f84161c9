package redis

import (
	"cmp"
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/connection"
	"gosalt/modules/kit/record"
)

// Master is the server that another copies. It is zero for none.
type Master struct{ Host, Port string }

func (m Master) Dict() *value.Dict {
	return value.NewDict().With("master_host", value.Str(m.Host)).With("master_port", value.Str(m.Port))
}

// Watched asks a sentinel for the master of that name.
func (s Server) Watched(ctx context.Context, env *minion.Env, name string) (Master, error) {
	if err := connection.Complete(env, "redis_sentinel", "", &s); err != nil {
		return Master{}, err
	}
	c := Client{host: cmp.Or(s.Host, "127.0.0.1"), port: cmp.Or(s.Port, "26379"), password: s.Password}
	replies, err := c.ask(ctx, env.View(), request{"SENTINEL", "get-master-addr-by-name", name})
	if record.IsFresh(env.View(), err) {
		return Master{}, fmt.Errorf("there is no sentinel to ask yet, so %w", host.ErrDeferred)
	}
	if err != nil {
		return Master{}, err
	}
	if len(replies[0]) != 2 {
		return Master{}, fmt.Errorf("the sentinel knows no master %s", name)
	}
	return Master{Host: value.Text(replies[0][0]), Port: value.Text(replies[0][1])}, nil
}

func (c Client) ListensAt(port string) bool { return string(c.port) == port }

// Followed returns the server's own master.
func (c Client) Followed(ctx context.Context, env *minion.Env) (Master, error) {
	replies, err := c.ask(ctx, env.View(), request{"ROLE"})
	if err != nil || replies[0].at(0) != value.Str("slave") {
		return Master{}, err
	}
	return Master{Host: value.Text(replies[0].at(1)), Port: value.Text(replies[0].at(2))}, nil
}

// Follow replaces the server's keys with the master's.
func (c Client) Follow(ctx context.Context, h host.Host, master Master) error {
	_, err := c.run(ctx, h, request{"SLAVEOF", master.Host, master.Port})
	return err
}
