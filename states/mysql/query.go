package mysql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/mysql"
	"gosalt/states"
	"gosalt/states/kit/step"
)

// toGrain is the output that is no path.
const toGrain = "grain"

type query struct {
	Name      string `salt:"name" doc:"Only names the state."`
	Database  string `salt:"database,required" doc:"The database."`
	Output    string `salt:"output" doc:"A file for the results, one COLUMN:VALUE to a line, or the word grain."`
	Grain     string `salt:"grain" doc:"The grain for the results."`
	Key       string `salt:"key" doc:"The key within that grain."`
	Overwrite bool   `salt:"overwrite" default:"true" doc:"Run even if the file, grain or key exists."`
	Check     bool   `salt:"check_db_exists" default:"true" doc:"Look for the database first."`
	mysql.Server
}

func (q query) Validate() error {
	if q.Output == toGrain && q.Grain == "" {
		return errors.New("output: grain needs the argument grain")
	}
	if q.Output == toGrain || q.Output == "" {
		return nil
	}
	if _, err := host.ParsePath(q.Output); err != nil {
		return fmt.Errorf("output: %w", err)
	}
	return nil
}

type Run struct {
	query
	Query string `salt:"query,required" doc:"The SQL."`
}

func (r Run) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return r.plan(ctx, env, func() (mysql.Script, error) { return mysql.Query(r.Query), nil })
}

type RunFile struct {
	query
	File    string `salt:"query_file,required" doc:"The path or URL of the SQL."`
	Saltenv string `salt:"saltenv" doc:"The environment of a salt:// URL."`
}

func (r RunFile) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return r.plan(ctx, env, func() (mysql.Script, error) { return mysql.QueryFile(ctx, env.In(r.Saltenv), r.File) })
}

func (q query) plan(ctx context.Context, env *states.Env, read func() (mysql.Script, error)) (states.Plan, error) {
	exists, err := q.hasOutput(env)
	if err != nil {
		return states.Plan{}, err
	}
	if exists && !q.Overwrite {
		return states.Unchanged("The query's output exists already"), nil
	}
	if q.Check {
		if _, err := q.Databases().Need(ctx, env.Env, q.Database); err != nil {
			return states.Plan{}, err
		}
	}
	script, err := read()
	if err != nil {
		return states.Plan{}, err
	}
	run := func(ctx context.Context, h host.Host) error {
		result, err := q.Execute(ctx, env.Env, h, q.Database, script)
		if err != nil {
			return err
		}
		return q.store(ctx, env, h, result)
	}
	return step.Plan("The query would run", "The query ran", step.Change("query", "Executed"), run), nil
}

// hasOutput fails if the file's directory is missing, so that the query does not run in vain.
func (q query) hasOutput(env *states.Env) (bool, error) {
	switch {
	case q.Output == "":
		return false, nil
	case q.Output == toGrain && q.Key == "":
		return env.Grains.Field(q.Grain) != nil, nil
	case q.Output == toGrain:
		keys, _ := env.Grains.Field(q.Grain).(*value.Dict)
		return keys.Field(q.Key) != nil, nil
	}
	if _, err := env.View().Stat(q.path().Dir()); err != nil {
		return false, err
	}
	info, err := host.OrAbsent(env.View().Stat(q.path()))
	if err != nil {
		return false, err
	}
	return info.Kind != host.Absent, nil
}

func (q query) path() host.Path { return host.Path("/").Join(q.Output) }

func (q query) store(ctx context.Context, env *states.Env, h host.Host, result mysql.Result) error {
	if q.Output == "" {
		return nil
	}
	if q.Output != toGrain {
		return h.PutFile(q.path(), host.Bytes(lines(result)), host.Attrs{})
	}
	grain := result.Dict(func(row *value.Dict) value.Value { return row })
	if q.Key != "" {
		keys, _ := env.Grains.Field(q.Grain).(*value.Dict)
		grain = keys.Copy().With(q.Key, grain)
	}
	_, err := env.Call(ctx, h, "grains.setval", value.Positional(value.Str(q.Grain), grain))
	return err
}

func lines(result mysql.Result) string {
	if result.Rows == nil {
		return fmt.Sprintf("rows affected:%d\n", max(result.Affected, 0))
	}
	var text strings.Builder
	for _, row := range result.Rows {
		for column, item := range row.All() {
			text.WriteString(value.Text(column) + ":" + value.Text(item) + "\n")
		}
	}
	return text.String()
}
