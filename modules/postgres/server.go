package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/connection"
)

// superuser is the account that owns a server, its first role and its first database.
const superuser = "postgres"

// Server holds the arguments of a function that say how to log in.
type Server struct {
	User     string          `salt:"user" doc:"The role to log in as; by default the setting postgres.user, or the account's name."`
	Host     string          `salt:"host" doc:"The server, or the directory of its socket; by default the setting postgres.host."`
	Port     connection.Port `salt:"port" doc:"Its port; by default the setting postgres.port."`
	Database string          `salt:"maintenance_db" doc:"The database to connect to; by default the setting postgres.maintenance_db, or postgres."`
	Password string          `salt:"password" doc:"The password to log in with; by default the setting postgres.pass."`
	Runas    string          `salt:"runas" doc:"The account that runs psql; postgres by default, if it connects through a socket."`
}

// Connection is a Server as states name it.
type Connection struct {
	User     string          `salt:"db_user" doc:"The role to log in as; by default the setting postgres.user, or the account's name."`
	Host     string          `salt:"db_host" doc:"The server, or the directory of its socket; by default the setting postgres.host."`
	Port     connection.Port `salt:"db_port" doc:"Its port; by default the setting postgres.port."`
	Database string          `salt:"maintenance_db" doc:"The database to connect to; by default the setting postgres.maintenance_db, or postgres."`
	Password string          `salt:"db_password" doc:"The password to log in with; by default the setting postgres.pass."`
	Runas    string          `salt:"user" doc:"The account that runs psql; postgres by default, if it connects through a socket."`
}

func (c Connection) Server() Server { return Server(c) }

// In returns the same login to another database.
func (s Server) In(database Name) Server {
	s.Database = string(database)
	return s
}

// settings are those that start with "postgres.".
type settings struct {
	User     string          `salt:"user"`
	Host     string          `salt:"host"`
	Port     connection.Port `salt:"port"`
	Database string          `salt:"maintenance_db"`
	Password string          `salt:"pass"`
	Programs string          `salt:"bins_dir"`
	Timeout  time.Duration   `salt:"timeout"`
}

func (s Server) settings(env *minion.Env) (settings, error) {
	login := settings{User: s.User, Host: s.Host, Port: s.Port, Database: s.Database, Password: s.Password}
	if err := connection.Complete(env, "postgres", "", &login); err != nil {
		return settings{}, err
	}
	login.Database = cmp.Or(login.Database, superuser)
	return login, nil
}

func (s settings) program(view host.View, name string) string {
	if path, found := host.WhichIn(view, name, s.Programs); found {
		return string(path)
	}
	return name
}

func (s Server) place() string { return connection.Place(s.Host, s.Port, "5432") }

func (s Server) via() string { return fmt.Sprintf("%q", s) }

// connecting names a database for psql. A bare name with an equals sign would be read as more parameters.
func connecting(database string) string {
	return "dbname='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(database) + "'"
}

// command gives psql a script on its input, since that may hold a password.
func (s Server) command(view host.View, login settings, script string) host.Command {
	command := tool.Command(login.program(view, "psql"), "-qAtXw", "--set=ON_ERROR_STOP=1", "--dbname="+connecting(login.Database))
	options := [][]string{{"--username", login.User}, {"--host", login.Host}, {"--port", string(login.Port)}}
	for _, option := range options {
		if option[1] != "" {
			command.Argv = append(command.Argv, option...)
		}
	}
	command.Env = []string{"LC_ALL=C", "PGCLIENTENCODING=UTF8", "PGCONNECT_TIMEOUT=30"}
	if login.Password != "" {
		command.Env = append(command.Env, "PGPASSWORD="+login.Password)
	}
	// The operator's own shell must not choose another server.
	command.Unset = []string{"PGHOST", "PGHOSTADDR", "PGPORT", "PGUSER", "PGSERVICE", "PGCLUSTER", "PGOPTIONS"}
	command.User = s.Runas
	if login.Host == "" || strings.HasPrefix(login.Host, "/") {
		command.User = cmp.Or(s.Runas, superuser)
	}
	command.Dir = "/"
	command.Stdin = script
	command.Timeout = login.Timeout
	return command
}

// psql runs a script through start, and tells the ways of not getting in apart.
func (s Server) psql(env *minion.Env, script string, start func(host.Command) (string, error)) (string, error) {
	if strings.Contains(script, "\x00") {
		return "", errors.New("PostgreSQL takes no text with a NUL character")
	}
	login, err := s.settings(env)
	if err != nil {
		return "", err
	}
	command := s.command(env.View(), login, script)
	answer, err := start(command)
	const badConnection = 2
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", connection.NoClient(env.View(), login.Host, err)
	case !tool.Exited(err, badConnection):
		return answer, err
	case tool.Said(err, "password") || tool.Said(err, "FATAL") && !tool.Said(err, "the database system"):
		return "", connection.Refused(env.View(), s.Roles().Thing(cmp.Or(login.User, command.User)), err)
	}
	return "", connection.Down(env.View(), err)
}

// ask keeps a database's owner from putting functions of their own in place of the catalog's.
func (s Server) ask(ctx context.Context, env *minion.Env, query string) (string, error) {
	return s.psql(env, "SET search_path = pg_catalog;\n"+query, func(command host.Command) (string, error) {
		return tool.Ask(ctx, env.View(), command)
	})
}

// askCluster is ask for what all databases share. It does not need the one that an earlier state is yet to create.
func (s Server) askCluster(ctx context.Context, env *minion.Env, query string) (string, error) {
	answer, err := s.ask(ctx, env, query)
	if tool.Said(err, `database "`+s.Database+`" `) {
		return s.In("").ask(ctx, env, query)
	}
	return answer, err
}

// run stops at the first statement that fails.
func (s Server) run(ctx context.Context, env *minion.Env, h host.Host, statements ...string) error {
	_, err := s.psql(env, strings.Join(statements, ";\n"), func(command host.Command) (string, error) {
		return tool.Run(ctx, h, command)
	})
	return err
}

// transact runs all of the statements or none.
func (s Server) transact(ctx context.Context, env *minion.Env, h host.Host, statements ...string) error {
	return s.run(ctx, env, h, "BEGIN", strings.Join(statements, ";\n"), "COMMIT")
}

// asker is ask or askCluster.
type asker func(ctx context.Context, env *minion.Env, query string) (string, error)

// list returns the rows of a query by their column name.
func list[T any](ctx context.Context, env *minion.Env, ask asker, query string) (map[string]T, error) {
	answer, err := ask(ctx, env, asJSON(query))
	if err != nil {
		return nil, err
	}
	return fromJSON[T](answer)
}

func asJSON(query string) string {
	const byName = "coalesce(jsonb_object_agg(name, jsonb_strip_nulls(to_jsonb(r) - 'name')), '{}')"
	return "SELECT " + byName + " FROM (" + query + ") r"
}

func fromJSON[T any](answer string) (map[string]T, error) {
	var rows map[string]T
	if err := json.Unmarshal([]byte(answer), &rows); err != nil {
		return nil, fmt.Errorf("psql did not answer in JSON: %w", err)
	}
	return rows, nil
}

// look is askCluster with an answer that is kept until something changes.
func (s Server) look(ctx context.Context, env *minion.Env, query string) (string, error) {
	type answer string
	found, err := minion.LookAt(env, s.via()+query, func(host.View) (answer, error) {
		text, err := s.askCluster(ctx, env, query)
		return answer(text), err
	})
	return string(found), err
}
