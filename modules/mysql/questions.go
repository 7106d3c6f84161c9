package mysql

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/connection"
)

type databaseExists databaseRemove

func (c *databaseExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Exists(ctx, env, c.Databases(), c.Name)
}

type databaseList struct{ Server }

func (c *databaseList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return connection.Names(ctx, env, c.Databases())
}

type userList struct{ Server }

func (c *userList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	users := value.NewList()
	accounts, err := c.Accounts().All(ctx, env)
	if err != nil {
		return connection.Survive(env, users, err)
	}
	for _, name := range slices.Sorted(maps.Keys(accounts)) {
		at := strings.LastIndex(name, "@")
		users.Append(value.NewDict().With("User", value.Str(name[:max(at, 0)])).With("Host", value.Str(name[at+1:])))
	}
	return users, nil
}

type userExists struct {
	namedUser
	Password     string     `salt:"password" doc:"The password that it must have."`
	Hash         string     `salt:"password_hash" doc:"The hash that it must have."`
	Passwordless bool       `salt:"passwordless" doc:"It must have no password."`
	Socket       bool       `salt:"unix_socket" doc:"With passwordless, it must log in through the socket."`
	_            args.Inert `salt:"password_column"`
	Server
}

func (c *userExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	account, err := c.Knowing(ctx, env, c.User, c.Password).Accounts().Find(ctx, env, AccountName(c.namedUser).String())
	if err != nil {
		return connection.Survive(env, value.Bool(false), err)
	}
	given := Credentials{Password: c.Password, Hash: c.Hash, Socket: c.Socket}
	return value.Bool(account != nil && (!given.hasPassword() && !c.Passwordless || given.admit(*account))), nil
}

type grantExists grantRevoke

func (c *grantExists) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	account, err := c.Accounts().Find(ctx, env, c.Account().String())
	if err != nil {
		return connection.Survive(env, value.Bool(false), err)
	}
	if account == nil {
		return value.Bool(false), nil
	}
	return value.Bool(len(without(c.named(), account.Grants[c.targets(*account)[0].String()]...)) == 0), nil
}

type userGrants userRemove

func (c *userGrants) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	const noSuchGrant = "ERROR 1141 "
	rows, err := c.ask(ctx, env, "SHOW GRANTS FOR "+AccountName(c.namedUser).quoted())
	if tool.Said(err, noSuchGrant) {
		return value.Bool(false), nil
	}
	if err != nil {
		return connection.Survive(env, value.Bool(false), err)
	}
	credentials := regexp.MustCompile(` IDENTIFIED .*?( REQUIRE | WITH |$)`)
	grants := value.NewList()
	for _, row := range rows {
		grants.Append(value.Str(credentials.ReplaceAllString(row[0], "$1")))
	}
	return grants, nil
}

type tableList databaseRemove

func (c *tableList) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	const noSuchDatabase = "ERROR 1049 "
	tables := value.NewList()
	rows, err := c.ask(ctx, env, "SHOW TABLES IN "+identifier(c.Name))
	if tool.Said(err, noSuchDatabase) {
		return value.Bool(false), nil
	}
	if err != nil {
		return connection.Survive(env, tables, err)
	}
	for _, row := range rows {
		tables.Append(value.Str(row[0]))
	}
	return tables, nil
}

type versionCall struct{ Server }

func (c *versionCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	rows, err := c.ask(ctx, env, "SELECT VERSION()")
	if err != nil {
		return connection.Survive(env, value.Str(""), err)
	}
	return value.Str(strings.Join(slices.Concat(rows...), "")), nil
}

type statusCall struct{ Server }

func (c *statusCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	counters := value.NewDict()
	rows, err := c.ask(ctx, env, "SHOW STATUS")
	if err != nil {
		return connection.Survive(env, counters, err)
	}
	for _, row := range rows {
		counters.With(row[0], value.Str(row[len(row)-1]))
	}
	return counters, nil
}

// show returns rows by column, for a statement of gosalt's own.
func (s Server) show(ctx context.Context, env *minion.Env, statement string) ([]*value.Dict, error) {
	answer, err := s.client(env, statement, func(command host.Command) (string, error) {
		command.Argv = append(command.Argv, "--xml")
		return tool.Ask(ctx, env.View(), command)
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(parseResultSets(answer)...), nil
}

func (s Server) variables(ctx context.Context, env *minion.Env, scope string) (value.Value, error) {
	variables := value.NewList()
	rows, err := s.show(ctx, env, "SHOW "+scope+" VARIABLES")
	if err != nil {
		return connection.Survive(env, variables, err)
	}
	for _, row := range rows {
		variables.Append(row)
	}
	return variables, nil
}

type globalVariables struct{ Server }

func (c *globalVariables) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.variables(ctx, env, "GLOBAL")
}

type sessionVariables struct{ Server }

func (c *sessionVariables) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.variables(ctx, env, "SESSION")
}

// replication asks by the newer words if MySQL 8.4 refuses the older, and answers in the older, which templates know.
func (s Server) replication(ctx context.Context, env *minion.Env, older, newer string) (value.Value, error) {
	const syntaxError = "ERROR 1064 "
	rows, err := s.show(ctx, env, "SHOW "+older+" STATUS")
	rename := strings.NewReplacer()
	if tool.Said(err, syntaxError) {
		rows, err = s.show(ctx, env, "SHOW "+newer+" STATUS")
		rename = strings.NewReplacer("Replica_", "Slave_", "Source", "Master")
	}
	if err != nil {
		return connection.Survive(env, value.NewList(), err)
	}
	if len(rows) == 0 {
		return value.NewList(), nil
	}
	status := value.NewDict()
	for name, item := range rows[0].All() {
		if number, err := strconv.ParseInt(value.Text(item), 10, 64); err == nil {
			item = value.Int(number)
		}
		status.With(rename.Replace(value.Text(name)), item)
	}
	return status, nil
}

type sourceStatus struct{ Server }

func (c *sourceStatus) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.replication(ctx, env, "MASTER", "BINARY LOG")
}

type replicaStatus struct{ Server }

func (c *replicaStatus) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return c.replication(ctx, env, "SLAVE", "REPLICA")
}
