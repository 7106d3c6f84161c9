package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// Database leaves empty what a simulation cannot know.
type Database struct {
	Owner      Name   `json:"owner,omitempty"`
	Tablespace Name   `json:"tablespace,omitempty"`
	Encoding   string `json:"encoding,omitempty"`
	Collate    string `json:"lc_collate,omitempty"`
	Ctype      string `json:"lc_ctype,omitempty"`
	// Template is known only of one that a simulation has created.
	Template Name `json:"template,omitempty"`
}

const (
	// The pristine template takes no connection, and is the only one that can be copied into another locale.
	pristineTemplate = "template0"
	usualTemplate    = "template1"
	usualTablespace  = "pg_default"

	databaseQuery = `SELECT datname AS name, pg_get_userbyid(datdba) AS owner, spcname AS tablespace,
		pg_encoding_to_char(encoding) AS encoding, datcollate AS lc_collate, datctype AS lc_ctype
		FROM pg_database JOIN pg_tablespace t ON t.oid = dattablespace`
)

func (s Server) Databases() record.Kind[Database] {
	fresh := Database{Owner: superuser, Tablespace: usualTablespace}
	return record.Kind[Database]{
		Name: "PostgreSQL database", Place: s.place(), Via: s.via(), Reverse: s.reverseDatabase,
		Stock: map[string]Database{superuser: fresh, pristineTemplate: fresh, usualTemplate: fresh},
		List: func(ctx context.Context, env *minion.Env) (map[string]Database, error) {
			return list[Database](ctx, env, s.askCluster, databaseQuery)
		},
	}
}

// DatabaseOptions stay as they are if they are left out.
type DatabaseOptions struct {
	Tablespace   Name   `salt:"tablespace" doc:"Where its files lie."`
	Encoding     string `salt:"encoding" doc:"Its encoding, which cannot be changed later."`
	Collate      string `salt:"lc_collate" doc:"The locale by which it sorts, which cannot be changed later."`
	Ctype        string `salt:"lc_ctype" doc:"The locale of its character classes, which cannot be changed later."`
	Owner        Name   `salt:"owner" doc:"The role that owns it."`
	OwnerRecurse bool   `salt:"owner_recurse" doc:"Give a new owner its schemas, tables, views, sequences and functions too."`
	Template     Name   `salt:"template" doc:"The database that a new one is a copy of."`
}

func (s Server) WishDatabase(name Name, options DatabaseOptions) record.Wish[Database] {
	return record.Wish[Database]{
		Kind: s.Databases(),
		Name: string(name),
		Want: func(ctx context.Context, env *minion.Env, old *Database) (Database, error) {
			return s.wantDatabase(ctx, env, options, old)
		},
		Put: func(ctx context.Context, env *minion.Env, h host.Host, old *Database, wanted Database) error {
			if old == nil {
				return s.run(ctx, env, h, options.creation(name))
			}
			return s.alterDatabase(ctx, env, h, name, *old, wanted, options.OwnerRecurse)
		},
	}
}

func (s Server) wantDatabase(ctx context.Context, env *minion.Env, o DatabaseOptions, old *Database) (Database, error) {
	if err := s.needRoles(ctx, env, string(o.Owner)); err != nil {
		return Database{}, err
	}
	if o.Tablespace != "" {
		if _, err := s.Tablespaces().Need(ctx, env, string(o.Tablespace)); err != nil {
			return Database{}, err
		}
	}
	if old != nil {
		if conflict := o.conflict(*old); conflict != "" {
			return Database{}, fmt.Errorf("the database has %s, and that cannot be changed", conflict)
		}
		wanted := *old
		wanted.Owner = cmp.Or(o.Owner, old.Owner)
		wanted.Tablespace = cmp.Or(o.Tablespace, old.Tablespace)
		return wanted, nil
	}
	source := cmp.Or(o.Template, usualTemplate)
	template, err := s.Databases().Need(ctx, env, string(source))
	if err != nil {
		return Database{}, err
	}
	if conflict := o.conflict(*template); conflict != "" && source != pristineTemplate {
		return Database{}, fmt.Errorf("the template %s has %s; set template to template0", source, conflict)
	}
	return Database{
		Owner:      cmp.Or(o.Owner, Name(cmp.Or(s.User, s.Runas, superuser))),
		Tablespace: cmp.Or(o.Tablespace, template.Tablespace),
		Encoding:   cmp.Or(o.Encoding, template.Encoding),
		Collate:    cmp.Or(o.Collate, template.Collate),
		Ctype:      cmp.Or(o.Ctype, template.Ctype),
		Template:   source,
	}, nil
}

// conflict describes the first fixed property in which a database differs.
func (o DatabaseOptions) conflict(database Database) string {
	for _, property := range [][3]string{
		{"encoding", canonicalEncoding(database.Encoding), canonicalEncoding(o.Encoding)},
		{"lc_collate", database.Collate, o.Collate},
		{"lc_ctype", database.Ctype, o.Ctype},
	} {
		if property[1] != "" && property[2] != "" && canonicalLocale(property[1]) != canonicalLocale(property[2]) {
			return fmt.Sprintf("the %s %s, not %s", property[0], property[1], property[2])
		}
	}
	return ""
}

// canonicalLocale takes en_US.utf8 for en_US.UTF-8, as the C library does.
func canonicalLocale(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "")) }

func canonicalEncoding(name string) string {
	bare := strings.ReplaceAll(canonicalLocale(name), "_", "")
	aliases := map[string]string{
		"UNICODE": "UTF8", "ISO88591": "LATIN1", "ISO88592": "LATIN2", "ISO885915": "LATIN9", "KOI8": "KOI8R",
	}
	return cmp.Or(aliases[bare], strings.Replace(bare, "WINDOWS", "WIN", 1))
}

func (o DatabaseOptions) creation(name Name) string {
	return "CREATE DATABASE " + identifier(name) + clause("OWNER", identifier, o.Owner) +
		clause("TEMPLATE", identifier, o.Template) + clause("TABLESPACE", identifier, o.Tablespace) +
		clause("ENCODING", literal, o.Encoding) + clause("LC_COLLATE", literal, o.Collate) +
		clause("LC_CTYPE", literal, o.Ctype)
}

// ownables leaves out what belongs to the system, to an extension or, as a serial's sequence does, to a column.
const ownables = `FROM (SELECT tableoid, oid, oid AS space FROM pg_namespace
		UNION ALL SELECT tableoid, oid, relnamespace FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
		UNION ALL SELECT tableoid, oid, pronamespace FROM pg_proc) o, pg_identify_object(o.tableoid, o.oid, 0)
	WHERE space IN (SELECT oid FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)')
		AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = o.tableoid AND objid = o.oid
			AND (deptype = 'e' OR deptype IN ('a', 'i') AND type <> 'table'))`

func (s Server) alterDatabase(
	ctx context.Context, env *minion.Env, h host.Host, name Name, old, wanted Database, recurse bool,
) error {
	alter := "ALTER DATABASE " + identifier(name)
	if wanted.Tablespace != old.Tablespace {
		if err := s.run(ctx, env, h, alter+" SET TABLESPACE "+identifier(wanted.Tablespace)); err != nil {
			return err
		}
	}
	if wanted.Owner == old.Owner {
		return nil
	}
	alter += " OWNER TO " + identifier(wanted.Owner)
	if !recurse {
		return s.run(ctx, env, h, alter)
	}
	host.KeepLost(ctx, h, host.Thing{Kind: "owners within the PostgreSQL database", Name: string(name)}, host.NotKept)
	each := "SELECT format('ALTER %s %s OWNER TO %I', type, identity, " + literal(wanted.Owner) + ") " + ownables
	return s.In(name).transact(ctx, env, h, "SET search_path = pg_catalog", alter, each+" \\gexec\n")
}

// DatabaseRemoval ends the database's sessions first, as Salt does.
func (s Server) DatabaseRemoval(name Name) record.Removal[Database] {
	return record.Removal[Database]{
		Kind: s.Databases(),
		Name: string(name),
		Check: func(_ context.Context, env *minion.Env) error {
			login, err := s.settings(env)
			if err != nil {
				return err
			}
			if name == pristineTemplate || name == usualTemplate || string(name) == login.Database {
				return fmt.Errorf("the database %s is a template or the maintenance_db, and cannot be dropped", name)
			}
			return nil
		},
		Delete: func(ctx context.Context, env *minion.Env, h host.Host) error {
			// FORCE, of version 13, also keeps a pool from connecting again in between.
			const force = "CASE WHEN current_setting('server_version_num')::int < 130000 THEN '' ELSE ' (FORCE)' END"
			const sessions = "pg_stat_activity WHERE usename IS NOT NULL AND datname = "
			return s.run(ctx, env, h, "SELECT pg_terminate_backend(pid) FROM "+sessions+literal(name),
				"SELECT "+literal("DROP DATABASE "+identifier(name))+" || "+force+` \gexec`)
		},
	}
}

// checkUnused fails if a database rests on the thing.
func (s Server) checkUnused(ctx context.Context, env *minion.Env, thing host.Thing, uses func(Database) bool) error {
	databases, err := s.Databases().All(ctx, env)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(databases)) {
		if uses(databases[name]) {
			return fmt.Errorf("the %s cannot be dropped, since the database %s depends on it", thing, name)
		}
	}
	return nil
}
