package postgres

import (
	"context"

	"gosalt/modules/postgres"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type role struct {
	Name postgres.Name `salt:"name,required" doc:"The role."`
	postgres.RoleOptions
	Password string `salt:"password" doc:"Its password, or a hash of it."`
	Refresh  bool   `salt:"refresh_password" doc:"Set the password on each run, as a login that may not read the old one does anyway."`
}

func (r role) spec() postgres.RoleSpec {
	return postgres.RoleSpec{RoleOptions: r.RoleOptions, Name: r.Name, Password: r.Password, Refresh: r.Refresh}
}

type User struct {
	role
	DefaultPassword string `salt:"default_password" doc:"The password of a new role, which may change it later."`
	ValidUntil      string `salt:"valid_until" doc:"When the password expires, such as 2030-01-31 or infinity."`
	postgres.Connection
}

func (u User) Goal() states.Goal {
	spec := u.spec()
	spec.FirstPassword = u.DefaultPassword
	spec.ValidUntil = u.ValidUntil
	return goal.Of(u.Server().WishRole(spec))
}

func (u User) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return u.Goal().Plan(ctx, env)
}

type Group struct {
	role
	postgres.Connection
}

func (g Group) Goal() states.Goal {
	spec := g.spec()
	spec.IsGroup = true
	return goal.Of(g.Server().WishRole(spec))
}

func (g Group) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return g.Goal().Plan(ctx, env)
}

type RoleAbsent struct {
	Name postgres.Name `salt:"name,required" doc:"The role."`
	postgres.Connection
}

func (r RoleAbsent) Goal() states.Goal {
	return goal.Without(r.Server().RoleRemoval(r.Name))
}

func (r RoleAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return r.Goal().Plan(ctx, env)
}
