package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/connection"
	"gosalt/modules/kit/record"
)

type Tablespace struct {
	Owner     Name      `json:"owner,omitempty"`
	Directory host.Path `json:"directory,omitempty"`
	// Options are NAME=VALUE pairs.
	Options []string `json:"options,omitempty"`
}

func (s Server) Tablespaces() record.Kind[Tablespace] {
	const query = `SELECT spcname AS name, pg_get_userbyid(spcowner) AS owner,
		pg_tablespace_location(oid) AS directory, spcoptions AS options FROM pg_tablespace`
	return record.Kind[Tablespace]{
		Name: "PostgreSQL tablespace", Place: s.place(), Via: s.via(), Reverse: record.Lasting[Tablespace],
		Stock: map[string]Tablespace{usualTablespace: {Owner: superuser}, "pg_global": {Owner: superuser}},
		List: func(ctx context.Context, env *minion.Env) (map[string]Tablespace, error) {
			return list[Tablespace](ctx, env, s.askCluster, query)
		},
	}
}

// TablespaceOptions stay as they are if they are left out.
type TablespaceOptions struct {
	Directory host.Path   `salt:"directory|location,required" doc:"An empty directory that the server's account owns. It cannot be changed later."`
	Options   *value.Dict `salt:"options" doc:"Parameters such as random_page_cost. Others stay."`
	Owner     Name        `salt:"owner" doc:"The role that owns it."`
}

func (s Server) WishTablespace(name Name, o TablespaceOptions) record.Wish[Tablespace] {
	return record.Wish[Tablespace]{
		Kind: s.Tablespaces(),
		Name: string(name),
		Want: func(ctx context.Context, env *minion.Env, old *Tablespace) (Tablespace, error) {
			return s.wantTablespace(ctx, env, o, old)
		},
		Put: func(ctx context.Context, env *minion.Env, h host.Host, old *Tablespace, wanted Tablespace) error {
			if old == nil {
				return s.run(ctx, env, h, "CREATE TABLESPACE "+identifier(name)+clause("OWNER", identifier, o.Owner)+
					" LOCATION "+literal(o.Directory)+parameters("WITH", wanted.Options))
			}
			var statements []string
			changes := []string{clause("OWNER TO", identifier, o.Owner), parameters("SET", wanted.Options)}
			for _, change := range changes {
				if change != "" {
					statements = append(statements, "ALTER TABLESPACE "+identifier(name)+change)
				}
			}
			return s.transact(ctx, env, h, statements...)
		},
	}
}

func (s Server) wantTablespace(
	ctx context.Context, env *minion.Env, o TablespaceOptions, old *Tablespace,
) (Tablespace, error) {
	if err := s.needRoles(ctx, env, string(o.Owner)); err != nil {
		return Tablespace{}, err
	}
	login, err := s.settings(env)
	if err != nil {
		return Tablespace{}, err
	}
	wanted := Tablespace{Directory: o.Directory}
	if old != nil {
		wanted = *old
	} else if connection.IsLocal(login.Host) && len(env.View().Unforeseen()) == 0 {
		if _, err := env.View().Stat(o.Directory); err != nil {
			return Tablespace{}, err
		}
	}
	if wanted.Directory != o.Directory {
		return Tablespace{}, fmt.Errorf("the tablespace is in %s, and cannot be moved", wanted.Directory)
	}
	wanted.Owner = cmp.Or(o.Owner, wanted.Owner)
	for _, entry := range o.Options.Entries() {
		prefix := strings.ToLower(value.Text(entry.Key)) + "="
		if pair := prefix + value.Text(entry.Value); !slices.Contains(wanted.Options, pair) {
			isOld := func(option string) bool { return strings.HasPrefix(option, prefix) }
			wanted.Options = append(slices.DeleteFunc(slices.Clone(wanted.Options), isOld), pair)
		}
	}
	return wanted, nil
}

func parameters(keyword string, pairs []string) string {
	if len(pairs) == 0 {
		return ""
	}
	var quoted []string
	for _, pair := range pairs {
		name, setting, _ := strings.Cut(pair, "=")
		quoted = append(quoted, identifier(name)+" = "+literal(setting))
	}
	return " " + keyword + " (" + strings.Join(quoted, ", ") + ")"
}

func (s Server) TablespaceRemoval(name Name) record.Removal[Tablespace] {
	return record.Removal[Tablespace]{
		Kind: s.Tablespaces(),
		Name: string(name),
		Check: func(ctx context.Context, env *minion.Env) error {
			thing := s.Tablespaces().Thing(string(name))
			return s.checkUnused(ctx, env, thing, func(d Database) bool { return d.Tablespace == name })
		},
		Delete: func(ctx context.Context, env *minion.Env, h host.Host) error {
			return s.run(ctx, env, h, "DROP TABLESPACE "+identifier(name))
		},
	}
}
