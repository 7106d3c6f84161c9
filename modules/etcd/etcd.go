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

// Functions lists the family.
func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[getCall]("etcd.get", "Returns the value of a key, or nothing."),
		modules.Define[removeCall]("etcd.rm", "Deletes a key, and returns true if it existed."),
		modules.Define[setCall]("etcd.set", "Gives a key a value, and returns that."),
	}
}

// Store is a server's keys.
type Store interface {
	// Get returns nil for a key that has no value.
	Get(ctx context.Context, view host.NetworkView, key string) (*string, error)
	// Has reports whether Remove would find anything.
	Has(ctx context.Context, view host.NetworkView, key string, recurse bool) (bool, error)
	// Set lets the key expire after a ttl that is not zero.
	Set(ctx context.Context, h host.NetworkWriter, key, text string, ttl time.Duration) error
	// Remove reports whether there was anything to remove.
	Remove(ctx context.Context, h host.NetworkWriter, key string, recurse bool) (bool, error)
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
	text, err := store.Get(ctx, h, c.Key)
	if text == nil {
		return value.None, err
	}
	return value.Str(*text), err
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
	return value.Str(c.Value), store.Set(ctx, h, c.Key, c.Value, c.TTL)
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
	removed, err := store.Remove(ctx, h, c.Key, c.Recurse)
	if !removed {
		return value.None, err
	}
	return value.Bool(true), err
}
