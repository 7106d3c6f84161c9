package rabbitmq

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/connection"
)

type named struct {
	Name string `salt:"name|vhost,required" doc:"Its name."`
	Node
}

type vhostExists named

func (c *vhostExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Vhosts(), c.Name)
}

type userExists named

func (c *userExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Users(), c.Name)
}

type pluginExists named

func (c *pluginExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Plugins(), c.Name)
}

type policyExists struct {
	Vhost string `salt:"vhost,required" doc:"The vhost."`
	Name  string `salt:"name,required" doc:"The policy."`
	Node
}

func (c *policyExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Policies(c.Vhost), c.Name)
}

type vhostList struct{ Node }

func (c *vhostList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Names(ctx, env, c.Vhosts())
}

type pluginList struct{ Node }

func (c *pluginList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Names(ctx, env, c.Plugins())
}

type availablePluginList struct{ Node }

func (c *availablePluginList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Names(ctx, env, c.availablePlugins())
}

type userList struct{ Node }

func (c *userList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Describe(ctx, env, c.Users(), func(user User) value.Value { return value.Strings(user.Tags) })
}

func (p Permission) describe() value.Value {
	return value.NewDict().With("configure", value.Str(p.Configure)).With("write", value.Str(p.Write)).
		With("read", value.Str(p.Read))
}

type vhostPermissions named

func (c *vhostPermissions) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Describe(ctx, env, c.Users(), func(user User) value.Value {
		if permission, exists := user.Permissions[c.Name]; exists {
			return permission.describe()
		}
		return nil
	})
}

type userPermissions named

func (c *userPermissions) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	described := value.NewDict()
	user, err := c.Users().Need(ctx, env, c.Name)
	if err != nil {
		return connection.Survive(env, described, err)
	}
	for _, vhost := range slices.Sorted(maps.Keys(user.Permissions)) {
		described.With(vhost, user.Permissions[vhost].describe())
	}
	return described, nil
}

type policyList struct {
	Vhost string `salt:"vhost" default:"/" doc:"The vhost."`
	Node
}

func (c *policyList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	policies, err := connection.Describe(ctx, env, c.Policies(c.Vhost), func(p Policy) value.Value {
		return value.NewDict().With("pattern", value.Str(p.Pattern)).With("apply_to", value.Str(p.ApplyTo)).
			With("definition", value.Str(p.Definition)).With("priority", value.Str(strconv.Itoa(p.Priority)))
	})
	if err != nil || !value.Truth(policies) {
		return policies, err
	}
	return value.NewDict().With(c.Vhost, policies), nil
}

type passwordCheck struct {
	Name     string `salt:"name,required" doc:"The user."`
	Password string `salt:"password,required" doc:"The password."`
	Node
}

func (c *passwordCheck) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	user, err := c.Users().Find(ctx, env, c.Name)
	if err != nil {
		return connection.Survive(env, value.Bool(false), err)
	}
	return value.Bool(user != nil && user.hasPassword(c.Password)), nil
}

func (n Node) report(ctx context.Context, env *minion.Env, task string) (value.Value, error) {
	text, err := ask(ctx, env.View(), n.ctl(env.View(), []string{task}))
	if err != nil {
		return connection.Survive(env, value.Str(""), err)
	}
	return value.Str(text), nil
}

type statusCall struct{ Node }

func (c *statusCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.report(ctx, env, "status")
}

type clusterStatus struct{ Node }

func (c *clusterStatus) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.report(ctx, env, "cluster_status")
}
