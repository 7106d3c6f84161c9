package rabbitmq

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type vhostAdd named

func (c *vhostAdd) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishVhost(c.Name).Create(ctx, env, h)
}

type vhostRemove named

func (c *vhostRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.VhostRemoval(c.Name).Remove(ctx, env, h)
}

type userAdd struct {
	Name     string   `salt:"name,required" doc:"The user."`
	Password Password `salt:"password" doc:"Its password."`
	Node
}

func (c *userAdd) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishUser(UserSpec{Name: c.Name, Password: c.Password}).Create(ctx, env, h)
}

type passwordChange struct {
	Name     string   `salt:"name,required" doc:"The user."`
	Password Password `salt:"password,required" doc:"Its password."`
	Node
}

func (c *passwordChange) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishUser(UserSpec{Name: c.Name, Password: c.Password, Force: true}).Update(ctx, env, h)
}

type passwordClear named

func (c *passwordClear) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishUser(UserSpec{Name: c.Name, Force: true}).Update(ctx, env, h)
}

type tagsSet struct {
	Name string `salt:"name,required" doc:"The user."`
	Tags Tags   `salt:"tags,required" doc:"All of its tags."`
	Node
}

func (c *tagsSet) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishUser(UserSpec{Name: c.Name, Tags: c.Tags}).Update(ctx, env, h)
}

type permissionsSet struct {
	Vhost     string `salt:"vhost,required" doc:"The vhost."`
	User      string `salt:"user,required" doc:"The user."`
	Configure string `salt:"conf" default:".*" doc:"The pattern of what it may configure."`
	Write     string `salt:"write" default:".*" doc:"The pattern of what it may write to."`
	Read      string `salt:"read" default:".*" doc:"The pattern of what it may read."`
	Node
}

func (c *permissionsSet) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	permissions := Permissions{c.Vhost: {Configure: c.Configure, Write: c.Write, Read: c.Read}}
	return c.WishUser(UserSpec{Name: c.User, Permissions: permissions}).Update(ctx, env, h)
}

type userRemove named

func (c *userRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.UserRemoval(c.Name).Remove(ctx, env, h)
}

type policySet struct {
	PolicySpec
	Node
}

func (c *policySet) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishPolicy(c.PolicySpec).Fulfil(ctx, env, h)
}

type policyRemove policyExists

func (c *policyRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.PolicyRemoval(c.Vhost, c.Name).Remove(ctx, env, h)
}

type pluginEnable named

func (c *pluginEnable) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishPlugin(c.Name).Fulfil(ctx, env, h)
}

type pluginDisable named

func (c *pluginDisable) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.PluginRemoval(c.Name).Remove(ctx, env, h)
}

type clusterJoin struct {
	Peer
	Node
}

func (c *clusterJoin) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishMember(c.Peer).Fulfil(ctx, env, h)
}
