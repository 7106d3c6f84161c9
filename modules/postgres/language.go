package postgres

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

const languageQuery = "SELECT lanname AS name FROM pg_language"

// Languages are those in which a database's functions can be written. Each that can be added is an extension.
func (s Server) Languages() record.Kind[struct{}] {
	stock := map[string]struct{}{"c": {}, "internal": {}, "plpgsql": {}, "sql": {}}
	return inDatabase(s, "PostgreSQL language", languageQuery, stock, s.reverseLanguage)
}

func (s Server) WishLanguage(name Name) record.Wish[struct{}] {
	return record.Wish[struct{}]{
		Kind: s.Languages(),
		Name: string(name),
		Want: func(ctx context.Context, env *minion.Env, old *struct{}) (struct{}, error) {
			if old != nil {
				return *old, nil
			}
			_, err := s.wantExtension(ctx, env, name, ExtensionOptions{}, nil)
			return struct{}{}, err
		},
		Put: func(ctx context.Context, env *minion.Env, h host.Host, _ *struct{}, _ struct{}) error {
			return s.run(ctx, env, h, "CREATE EXTENSION "+identifier(name))
		},
	}
}

func (s Server) LanguageRemoval(name Name) record.Removal[struct{}] {
	return record.Removal[struct{}]{
		Kind: s.Languages(),
		Name: string(name),
		Delete: func(ctx context.Context, env *minion.Env, h host.Host) error {
			return s.transact(ctx, env, h,
				"DROP EXTENSION IF EXISTS "+identifier(name), "DROP LANGUAGE IF EXISTS "+identifier(name))
		},
	}
}
