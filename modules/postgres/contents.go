package postgres

import (
	"cmp"
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// inDatabase is a kind of record that each database has its own of.
func inDatabase[T any](s Server, kind, query string, stock map[string]T, reverse record.Reverser[T]) record.Kind[T] {
	return record.Kind[T]{
		Name: kind, Place: s.databasePlace(), Stock: stock, Reverse: reverse,
		Get: func(ctx context.Context, env *minion.Env, name string) (*T, error) {
			all, err := contents(ctx, env, s, query, stock)
			if err != nil {
				return nil, err
			}
			return record.Pick(all, name), nil
		},
	}
}

func (s Server) databasePlace() string {
	return strings.TrimPrefix(s.place()+"/"+cmp.Or(s.Database, superuser), "/")
}

// contents lists something in the database. One that is missing has nothing, and one that a preview has created has
// what its template has.
func contents[T any](
	ctx context.Context, env *minion.Env, s Server, query string, stock map[string]T,
) (map[string]T, error) {
	login, err := s.settings(env)
	if err != nil {
		return nil, err
	}
	database, err := s.Databases().Find(ctx, env, login.Database)
	if database == nil {
		return nil, err
	}
	if database.Template != "" {
		s = s.In(database.Template)
		template, err := s.Databases().Find(ctx, env, s.Database)
		if err != nil {
			return nil, err
		}
		if template == nil || template.Template != "" || s.Database == pristineTemplate {
			return stock, nil
		}
	}
	return minion.LookAt(env, s.via()+query, func(host.View) (map[string]T, error) {
		return list[T](ctx, env, s.ask, query)
	})
}

func (s Server) needDatabase(ctx context.Context, env *minion.Env) error {
	login, err := s.settings(env)
	if err != nil {
		return err
	}
	_, err = s.Databases().Need(ctx, env, login.Database)
	return err
}
