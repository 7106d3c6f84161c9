package mysql

import (
	"context"
	"errors"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/connection"
	"gosalt/modules/kit/record"
)

type databaseCreate struct {
	DatabaseSpec
	Server
}

func (c *databaseCreate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishDatabase(c.DatabaseSpec).Create(ctx, env, h)
}

type databaseAlter databaseCreate

func (c *databaseAlter) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishDatabase(c.DatabaseSpec).Update(ctx, env, h)
}

type databaseRemove struct {
	Name string `salt:"name,required" doc:"The database."`
	Server
}

func (c *databaseRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.DatabaseRemoval(c.Name).Remove(ctx, env, h)
}

type namedUser struct {
	User string `salt:"user,required" doc:"The user."`
	Host string `salt:"host" default:"localhost" doc:"The hosts that it comes from."`
}

type userCreate struct {
	namedUser
	Credentials
	Server
}

func (c *userCreate) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.WishAccount(AccountName(c.namedUser), c.Credentials).Create(ctx, env, h)
}

type userChange userCreate

func (c *userChange) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	server := c.Knowing(ctx, env, c.User, c.Password)
	return server.WishAccount(AccountName(c.namedUser), c.Credentials).Update(ctx, env, h)
}

type userRemove struct {
	namedUser
	Server
}

func (c *userRemove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return c.AccountRemoval(AccountName(c.namedUser)).Remove(ctx, env, h)
}

type grantAdd struct {
	Grant
	GrantOptions
	Server
}

// Call answers true if the user had the privileges, too.
func (c *grantAdd) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	adjustment, err := c.Server.Grant(ctx, env, c.Grant, c.GrantOptions)
	if adjustment == nil && err == nil {
		return value.Bool(true), nil
	}
	return record.Answer(ctx, h, adjustment, err)
}

type grantRevoke struct {
	Grant
	Server
}

func (c *grantRevoke) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	adjustment, err := c.Revoke(ctx, env, c.Grant)
	return record.Answer(ctx, h, adjustment, err)
}

type queryCall struct {
	Database string `salt:"database,required" doc:"The database."`
	Query    string `salt:"query,required" doc:"The SQL. In a dry run, a template runs it only if it is one SELECT, SHOW or DESCRIBE."`
	Server
}

func (c *queryCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	result, err := c.Execute(ctx, env, h, c.Database, Query(c.Query))
	// Salt has no such function before the client is installed, and templates ask whether it has.
	if errors.Is(err, connection.ErrNoClient) {
		return connection.Survive(env, value.NewDict(), err)
	}
	if err != nil {
		return nil, err
	}
	return result.Dict(values), nil
}

type fileQuery struct {
	Database string `salt:"database,required" doc:"The database."`
	File     string `salt:"file_name,required" doc:"The path or URL of the SQL."`
	Server
}

func (c *fileQuery) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	script, err := QueryFile(ctx, env, c.File)
	if err != nil {
		return nil, err
	}
	result, err := c.Execute(ctx, env, h, c.Database, script)
	if err != nil {
		return nil, err
	}
	return result.Dict(values), nil
}

func values(row *value.Dict) value.Value {
	list := value.NewList()
	for _, item := range row.All() {
		list.Append(item)
	}
	return list
}
