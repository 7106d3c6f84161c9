package postgres

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

type Schema struct {
	Owner Name `json:"owner,omitempty"`
}

// public is the schema that every database has, and the name of all roles at once.
const public = "public"

const schemaQuery = "SELECT nspname AS name, pg_get_userbyid(nspowner) AS owner FROM pg_namespace"

func (s Server) Schemas() record.Kind[Schema] {
	stock := map[string]Schema{public: {}, "pg_catalog": {}, "information_schema": {}}
	return inDatabase(s, "PostgreSQL schema", schemaQuery, stock, s.reverseSchema)
}

// WishSchema leaves the owner of an existing one alone, as Salt does.
func (s Server) WishSchema(name, owner Name) record.Wish[Schema] {
	return record.Wish[Schema]{
		Kind: s.Schemas(),
		Name: string(name),
		Want: func(ctx context.Context, env *minion.Env, old *Schema) (Schema, error) {
			if err := s.needDatabase(ctx, env); err != nil {
				return Schema{}, err
			}
			if old != nil {
				return *old, nil
			}
			if err := s.needRoles(ctx, env, string(owner)); err != nil {
				return Schema{}, err
			}
			return Schema{Owner: owner}, nil
		},
		Put: func(ctx context.Context, env *minion.Env, h host.Host, _ *Schema, _ Schema) error {
			return s.run(ctx, env, h, "CREATE SCHEMA "+identifier(name)+clause("AUTHORIZATION", identifier, owner))
		},
	}
}

// SchemaRemoval fails on one that is not empty.
func (s Server) SchemaRemoval(name Name) record.Removal[Schema] {
	return record.Removal[Schema]{
		Kind: s.Schemas(),
		Name: string(name),
		Delete: func(ctx context.Context, env *minion.Env, h host.Host) error {
			return s.run(ctx, env, h, "DROP SCHEMA "+identifier(name))
		},
	}
}
