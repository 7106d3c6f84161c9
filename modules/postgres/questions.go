package postgres

import (
	"context"
	"errors"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/connection"
)

type named struct {
	Name Name `salt:"name,required" doc:"Its name."`
	Server
}

type databaseExists named

func (c *databaseExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Databases(), string(c.Name))
}

type roleExists named

func (c *roleExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Roles(), string(c.Name))
}

type tablespaceExists named

func (c *tablespaceExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Tablespaces(), string(c.Name))
}

type extensionExists named

func (c *extensionExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Extensions(), string(c.Name))
}

type languageExists named

func (c *languageExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Languages(), string(c.Name))
}

// SchemaName identifies a schema.
type SchemaName struct {
	In   Name `salt:"dbname,required" doc:"The database."`
	Name Name `salt:"name,required" doc:"The schema."`
	Connection
}

func (n SchemaName) Server() Server { return n.Connection.Server().In(n.In) }

type schemaExists struct{ SchemaName }

func (c *schemaExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Server().Schemas(), string(c.Name))
}

type clusterExists struct{ ClusterName }

func (c *clusterExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, Clusters(), c.id())
}

type datadirExists struct {
	Name host.Path `salt:"name,required" doc:"The data directory."`
}

func (c *datadirExists) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	exists, err := isDatadir(env.View(), c.Name)
	if err != nil {
		return nil, err
	}
	return value.Bool(exists), nil
}

type clusterList struct {
	Verbose bool `salt:"verbose" doc:"Return the port and datadir of each."`
}

func (c *clusterList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if !c.Verbose {
		return connection.Names(ctx, env, Clusters())
	}
	return connection.Describe(ctx, env, Clusters(), func(cluster Cluster) value.Value {
		return value.NewDict().With("port", value.Int(cluster.Port.Number())).
			With("datadir", value.Str(cluster.Datadir))
	})
}

type databaseList struct{ Server }

func (c *databaseList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Describe(ctx, env, c.Databases(), func(d Database) value.Value {
		return value.NewDict().With("Owner", value.Str(d.Owner)).With("Encoding", value.Str(d.Encoding)).
			With("Collate", value.Str(d.Collate)).With("Ctype", value.Str(d.Ctype)).
			With("Tablespace", value.Str(d.Tablespace))
	})
}

type roleDetail struct {
	WithPassword bool `salt:"return_password" doc:"Also return the password's hash."`
}

func (d roleDetail) describe(role Role) value.Value {
	var expiry value.Value = value.None
	if role.ValidUntil != "" {
		expiry = value.Str(role.ValidUntil)
	}
	described := value.NewDict().With("superuser", value.Bool(role.Superuser)).
		With("inherits privileges", value.Bool(!role.NoInherit)).With("can create roles", value.Bool(role.CreateRoles)).
		With("can create databases", value.Bool(role.CreateDB)).With("can login", value.Bool(role.Login)).
		With("replication", value.Bool(role.Replication)).With("expiry time", expiry).
		With("groups", value.Strings(role.Groups))
	if d.WithPassword {
		described.With("password", value.Str(role.Password))
	}
	return described
}

type roleList struct {
	Server
	roleDetail
}

func (c *roleList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Describe(ctx, env, c.Roles(), c.describe)
}

type roleGet struct {
	named
	roleDetail
}

func (c *roleGet) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	role, err := c.Roles().Find(ctx, env, string(c.Name))
	if err != nil {
		return connection.Survive(env, value.None, err)
	}
	if role == nil {
		return value.None, nil
	}
	return c.describe(*role), nil
}

type hasPrivileges granting

func (c *hasPrivileges) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	lacking, err := c.Server.Grant(ctx, env, c.Grant)
	if errors.Is(err, fs.ErrNotExist) && !errors.Is(err, connection.ErrNoClient) {
		return value.Bool(false), nil
	}
	if err != nil {
		return connection.Survive(env, value.Bool(false), err)
	}
	return value.Bool(lacking == nil), nil
}
