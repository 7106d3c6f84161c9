package postgres

import (
	"context"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

type databaseCreate struct {
	named
	DatabaseOptions
}

func (c *databaseCreate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishDatabase(c.Name, c.DatabaseOptions).Create(ctx, env, h)
}

type databaseAlter databaseCreate

func (c *databaseAlter) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishDatabase(c.Name, c.DatabaseOptions).Update(ctx, env, h)
}

type databaseRemove named

func (c *databaseRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.DatabaseRemoval(c.Name).Remove(ctx, env, h)
}

type namedRole struct {
	Name Name `salt:"username|groupname,required" doc:"The role."`
	Server
}

type roleChange struct {
	namedRole
	RoleOptions
	RolePassword string           `salt:"rolepassword" doc:"Its password, or a hash of it."`
	ValidUntil   string           `salt:"valid_until" doc:"When the password expires."`
	_            args.Unsupported `salt:"connlimit"`
}

func (c roleChange) wish(isGroup bool) record.Wish[Role] {
	return c.WishRole(RoleSpec{
		RoleOptions: c.RoleOptions, Name: c.Name, IsGroup: isGroup, Password: c.RolePassword, ValidUntil: c.ValidUntil,
	})
}

type userCreate struct{ roleChange }

func (c *userCreate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.wish(false).Create(ctx, env, h)
}

type groupCreate struct{ roleChange }

func (c *groupCreate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.wish(true).Create(ctx, env, h)
}

type roleUpdate struct{ roleChange }

func (c *roleUpdate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.wish(false).Update(ctx, env, h)
}

type roleRemove namedRole

func (c *roleRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.RoleRemoval(c.Name).Remove(ctx, env, h)
}

type extensionCreate struct {
	Name Name `salt:"name,required" doc:"The extension."`
	ExtensionOptions
	Server
}

func (c *extensionCreate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishExtension(c.Name, c.ExtensionOptions).Fulfil(ctx, env, h)
}

type extensionRemove struct {
	Name Name `salt:"name,required" doc:"The extension."`
	DropOptions
	Server
}

// Call answers true for one that was not there, too.
func (c *extensionRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if _, err := c.ExtensionRemoval(c.Name, c.DropOptions).Remove(ctx, env, h); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

type granting struct {
	Grant
	Server
}

type privilegesGrant granting

func (c *privilegesGrant) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	adjustment, err := c.Server.Grant(ctx, env, c.Grant)
	return record.Answer(ctx, h, adjustment, err)
}

type privilegesRevoke granting

func (c *privilegesRevoke) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	adjustment, err := c.Revoke(ctx, env, c.Grant)
	return record.Answer(ctx, h, adjustment, err)
}

type clusterCreate struct{ ClusterSpec }

func (c *clusterCreate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.Wish().Create(ctx, env, h)
}

type clusterRemove struct {
	ClusterName
	Stop bool `salt:"stop" doc:"Stop it first."`
}

func (c *clusterRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.Removal(c.Stop).Remove(ctx, env, h)
}

type datadirInit struct{ Datadir }

func (c *datadirInit) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	adjustment, err := c.Init(env)
	return record.Answer(ctx, h, adjustment, err)
}
