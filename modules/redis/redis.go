// Package redis reads and writes the keys of a Redis server, through redis-cli.
package redis

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/kit/connection"
)

func Functions() []modules.Definition {
	return modules.Telling(modules.Answers, []modules.Definition{
		modules.Define[configGet]("redis.config_get", "Returns the server's settings that match a pattern."),
		modules.Define[configSet]("redis.config_set", "Changes a setting until the server restarts."),
		modules.Define[deleteCall]("redis.delete", "Deletes keys, and returns how many there were."),
		modules.Define[existsCall]("redis.exists", "Tells whether a key exists."),
		modules.Define[getCall]("redis.get_key", "Returns the value of a string, or nothing."),
		modules.Define[hashCall]("redis.hgetall", "Returns the fields of a hash."),
		modules.Define[keysCall]("redis.keys", "Lists the keys that match a pattern."),
		modules.Define[pingCall]("redis.ping", "Tells whether the server answers."),
		modules.Define[setCall]("redis.set_key", "Gives a key a value."),
	})
}

// answer asks one question of the server itself, which knows nothing of a preview's changes.
func (s Server) answer(
	ctx context.Context, env *minion.Env, shape func(reply) value.Value, words ...string,
) (value.Value, error) {
	client, err := s.Open(env)
	if err != nil {
		return nil, err
	}
	replies, err := client.ask(ctx, env.View(), words)
	if err != nil {
		return connection.Survive(env, shape(nil), err)
	}
	return shape(replies[0]), nil
}

func asMapping(pairs reply) value.Value {
	mapping := value.NewDict()
	for i := 0; i+1 < len(pairs); i += 2 {
		mapping.Set(pairs[i], pairs[i+1])
	}
	return mapping
}

type pingCall struct{ Server }

func (c *pingCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.answer(ctx, env, func(r reply) value.Value { return value.Bool(r != nil) }, "PING")
}

type keysCall struct {
	Pattern string `salt:"pattern" default:"*" doc:"A glob."`
	Server
}

func (c *keysCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.answer(ctx, env, func(r reply) value.Value { return value.NewList(r...) }, "KEYS", c.Pattern)
}

type configGet keysCall

func (c *configGet) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.answer(ctx, env, asMapping, "CONFIG", "GET", c.Pattern)
}

type hashCall struct {
	Key string `salt:"key,required" doc:"The key."`
	Server
}

func (c *hashCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.answer(ctx, env, asMapping, "HGETALL", c.Key)
}

type existsCall hashCall

func (c *existsCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	client, err := c.Open(env)
	if err != nil {
		return nil, err
	}
	return connection.Exists(ctx, env, client.Keys(), c.Key)
}

type getCall hashCall

func (c *getCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	client, err := c.Open(env)
	if err != nil {
		return nil, err
	}
	entry, err := client.Keys().Find(ctx, env, c.Key)
	if entry == nil || entry.Type != "" {
		return nil, err
	}
	return value.Str(entry.Value), nil
}

type setCall struct {
	Key   string `salt:"key|name,required" doc:"Its name."`
	Value string `salt:"value,required" doc:"The value, which is stored as text."`
	Server
}

func (c *setCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	client, err := c.Open(env)
	if err != nil {
		return nil, err
	}
	if _, err := client.Keys().Find(ctx, env, c.Key); err != nil {
		return nil, err
	}
	if err := client.Set(ctx, env, h, c.Key, c.Value, Expiry{}); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

type configSet setCall

func (c *configSet) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	client, err := c.Open(env)
	if err != nil {
		return nil, err
	}
	if _, err := client.run(ctx, h, request{"CONFIG", "SET", c.Key, c.Value}); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

type deleteCall struct {
	Keys []string `salt:"keys,rest" doc:"The keys."`
	Server
}

func (c *deleteCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	client, err := c.Open(env)
	if err != nil {
		return nil, err
	}
	deletion, err := client.Deletion(ctx, env, c.Keys)
	if err != nil {
		return nil, err
	}
	if deletion == nil {
		return value.Int(0), nil
	}
	if err := deletion.Make(ctx, h); err != nil {
		return nil, err
	}
	deleted, _ := value.Items(deletion.Changes.Field("deleted"))
	return value.Int(len(deleted)), nil
}
