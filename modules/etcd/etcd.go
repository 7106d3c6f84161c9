// Package etcd reads and writes keys of an etcd server, through either version of its HTTP API.
package etcd

import (
	"context"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[getCall]("etcd.get", "Returns the value of a key, or nothing."),
		modules.Define[removeCall]("etcd.rm", "Deletes a key, and returns true if it existed."),
		modules.Define[setCall]("etcd.set", "Gives a key a value, and returns that."),
	}
}

// Expiry holds the arguments of a key that is written.
type Expiry struct {
	TTL time.Duration `salt:"ttl" doc:"The seconds after which the key expires."`

	_ args.Unsupported `salt:"directory"`
}

type keyed struct {
	Key string `salt:"key,required" doc:"The key."`
}

type getCall struct {
	keyed
	_ args.Unsupported `salt:"recurse"`
	Connection
}

func (c *getCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	store, err := c.Open(env)
	if err != nil {
		return nil, err
	}
	entry, err := store.Get(ctx, env, c.Key)
	switch {
	case err != nil:
		return nil, err
	case entry == nil && h.RunMode().IsOffline():
		return nil, host.ErrDeferred // other nodes write keys too
	case entry == nil || entry.Folder:
		return value.None, nil
	}
	return value.Str(entry.Value), nil
}

type setCall struct {
	keyed
	Value string `salt:"value,required" doc:"The value, which is stored as text."`
	Connection
	Expiry
}

func (c *setCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	store, err := c.Open(env)
	if err != nil {
		return nil, err
	}
	if err := store.Set(ctx, env, h, c.Key, c.Value, c.TTL); err != nil {
		return nil, err
	}
	return value.Str(c.Value), nil
}

type removeCall struct {
	keyed
	Recurse bool `salt:"recurse" doc:"Also delete the keys below it."`
	Connection
}

func (c *removeCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	store, err := c.Open(env)
	if err != nil {
		return nil, err
	}
	removal, err := store.PlanRemoval(ctx, env, c.Key, c.Recurse)
	if err != nil {
		return nil, err
	}
	if len(removal.Keys) == 0 {
		return value.None, nil
	}
	if err := removal.Run(ctx, h); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}
