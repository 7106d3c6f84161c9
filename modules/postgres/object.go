package postgres

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// ObjectType is what privileges can be granted on.
type ObjectType string

func (t *ObjectType) DecodeArg(given value.Value) error {
	*t = ObjectType(strings.ToLower(value.Text(given)))
	if t.catalog().rows == "" && *t != "group" {
		return args.Mismatch("database, schema, table, sequence, function, language, tablespace or group", given)
	}
	return nil
}

// catalog says where the server keeps the objects of a type.
type catalog struct {
	// rows selects their name, spelling in a statement, owner and privileges.
	rows string
	// code is the type's letter for acldefault.
	code string
	// all are the privileges that ALL stands for in every version, and open those that everyone has at first.
	all, open []string
	inSchema  bool
}

func (t ObjectType) catalog() catalog {
	const relations = "relname, oid::regclass::text, relowner, relacl, relnamespace FROM pg_class WHERE relkind IN "
	switch t {
	case "database":
		return catalog{rows: "datname, quote_ident(datname), datdba, datacl FROM pg_database", code: "d",
			all: []string{"CONNECT", "CREATE", "TEMPORARY"}, open: []string{"CONNECT", "TEMPORARY"}}
	case "tablespace":
		return catalog{rows: "spcname, quote_ident(spcname), spcowner, spcacl FROM pg_tablespace", code: "t",
			all: []string{"CREATE"}}
	case "schema":
		return catalog{rows: "nspname, quote_ident(nspname), nspowner, nspacl FROM pg_namespace", code: "n",
			all: []string{"CREATE", "USAGE"}}
	case "language":
		return catalog{rows: "lanname, quote_ident(lanname), lanowner, lanacl FROM pg_language", code: "l",
			all: []string{"USAGE"}, open: []string{"USAGE"}}
	case "table":
		return catalog{rows: relations + "('r', 'p', 'v', 'm', 'f')", code: "r", inSchema: true,
			all: []string{"DELETE", "INSERT", "REFERENCES", "SELECT", "TRIGGER", "TRUNCATE", "UPDATE"}}
	case "sequence":
		return catalog{rows: relations + "('S')", code: "s", inSchema: true, all: []string{"SELECT", "UPDATE", "USAGE"}}
	case "function":
		return catalog{code: "f", inSchema: true, all: []string{"EXECUTE"},
			rows: `proname || '(' || replace(oidvectortypes(proargtypes), ', ', ',') || ')', oid::regprocedure::text,
				proowner, proacl, pronamespace FROM pg_proc p WHERE to_jsonb(p) ->> 'prokind' IS DISTINCT FROM 'p'`}
	}
	return catalog{}
}

func (c catalog) query(schema Name) string {
	query := `SELECT name, spelling, pg_get_userbyid(owner) AS owner, (SELECT jsonb_object_agg(role, held) FROM (
		SELECT CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee)::text END AS role,
			jsonb_object_agg(privilege_type, is_grantable ORDER BY is_grantable) AS held
		FROM aclexplode(nullif(coalesce(acl, acldefault(` + literal(c.code) + `, owner)), '{}'))
		GROUP BY grantee) g) AS access
		FROM (SELECT ` + c.rows + ") o(name, spelling, owner, acl"
	if !c.inSchema {
		return query + ")"
	}
	return query + ", space) WHERE space = (SELECT oid FROM pg_namespace WHERE nspname = " + literal(schema) + ")"
}

// access holds the privileges of each role, and whether it may pass them on.
type access map[string]map[string]bool

type object struct {
	// Spelling names it in a statement.
	Spelling string `json:"spelling"`
	Owner    Name   `json:"owner"`
	Access   access `json:"access"`
}

func (s Server) listObjects(
	ctx context.Context, env *minion.Env, t ObjectType, schema Name,
) (map[string]object, error) {
	query := t.catalog().query(schema)
	if t != "database" && t != "tablespace" {
		return contents[object](ctx, env, s, query, nil)
	}
	return minion.LookAt(env, s.via()+query, func(host.View) (map[string]object, error) {
		return list[object](ctx, env, s.askCluster, query)
	})
}

// objects returns those that a grant is about, as earlier states have left them. If none has that name, the error
// is a host.MissingError.
func (s Server) objects(ctx context.Context, env *minion.Env, g Grant) (map[string]object, error) {
	if g.Type != "database" && g.Type != "tablespace" {
		if err := s.needDatabase(ctx, env); err != nil {
			return nil, err
		}
	}
	if g.Type.catalog().inSchema {
		return s.objectsInSchema(ctx, env, g)
	}
	owner, err := s.ownerOf(ctx, env, g.Type, g.Object)
	if err != nil {
		return nil, err
	}
	listed, err := s.listObjects(ctx, env, g.Type, "")
	if err != nil && !record.IsFresh(env.View(), err) {
		return nil, err
	}
	found, isListed := listed[g.Object]
	if !isListed {
		found = object{Spelling: identifier(g.Object), Access: g.firstAccess()}
	}
	if owner != "" {
		found.Owner = owner
	}
	return map[string]object{g.Object: found}, nil
}

// firstAccess is that of an object which a simulation has created.
func (g Grant) firstAccess() access {
	open := map[string]bool{}
	for _, privilege := range g.Type.catalog().open {
		open[privilege] = false
	}
	if g.Type == "schema" && g.Object == public {
		open["USAGE"] = false
	}
	return access{public: open}
}

func (s Server) ownerOf(ctx context.Context, env *minion.Env, t ObjectType, name string) (Name, error) {
	switch t {
	case "database":
		return ownerIn(ctx, env, s.Databases(), name, func(d Database) Name { return d.Owner })
	case "tablespace":
		return ownerIn(ctx, env, s.Tablespaces(), name, func(t Tablespace) Name { return t.Owner })
	case "schema":
		return ownerIn(ctx, env, s.Schemas(), name, func(s Schema) Name { return s.Owner })
	}
	return ownerIn(ctx, env, s.Languages(), name, func(struct{}) Name { return "" })
}

func ownerIn[T any](
	ctx context.Context, env *minion.Env, kind record.Kind[T], name string, owner func(T) Name,
) (Name, error) {
	found, err := kind.Need(ctx, env, name)
	if err != nil {
		return "", err
	}
	return owner(*found), nil
}

func (s Server) objectsInSchema(ctx context.Context, env *minion.Env, g Grant) (map[string]object, error) {
	if _, err := s.Schemas().Need(ctx, env, string(g.Schema)); err != nil {
		return nil, err
	}
	if env.View().RunMode().IsOffline() {
		return nil, fmt.Errorf("a simulated node has no %s, so %w", g.Type, host.ErrDeferred)
	}
	listed, err := s.listObjects(ctx, env, g.Type, g.Schema)
	if err != nil || strings.EqualFold(g.Object, all) {
		return listed, err
	}
	name := g.Object
	if g.Type == "function" {
		name = signature(strings.TrimPrefix(name, string(g.Schema)+"."), listed)
	}
	if found, ok := listed[name]; ok {
		return map[string]object{name: found}, nil
	}
	thing := host.Thing{Kind: "PostgreSQL " + string(g.Type), Name: name, Place: s.databasePlace()}
	missing := &diag.Error{Cause: host.Lacks(thing, "the schema %s has no %s %s", g.Schema, g.Type, name)}
	return nil, missing.Suggest(name, maps.Keys(listed))
}

// signature spells a function as the listing does. Its bare name is enough if no other has it.
func signature(name string, listed map[string]object) string {
	isOther := func(other string) bool { return !strings.HasPrefix(other, name+"(") }
	if overloads := slices.DeleteFunc(slices.Collect(maps.Keys(listed)), isOther); len(overloads) == 1 {
		return overloads[0]
	}
	return strings.ReplaceAll(name, ", ", ",")
}
