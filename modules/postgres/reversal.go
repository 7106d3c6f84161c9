package postgres

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// How gosalt undo takes back each kind of record. Nothing is dropped with CASCADE or FORCE.

// reversal has look print the record. holds, if set, prints what rests on it.
func (s Server) reversal(env *minion.Env, look, holds string, back ...string) (host.Reversal, error) {
	login, err := s.settings(env)
	script := func(text string) host.Command {
		return s.command(env.View(), login, "SET search_path = pg_catalog;\n"+text)
	}
	reversal := host.Stepping(script(look), script(strings.Join(back, ";\n")))
	if holds != "" {
		reversal.Holds = host.Asking(script(holds))
	}
	// The database itself may be gone by then.
	if login.Database != superuser {
		usual := login
		usual.Database = superuser
		reversal.Look = host.Asking(s.command(env.View(), usual, ifThere(login.Database, look)))
	}
	return reversal, err
}

// ifThere runs a script in another database, if that exists.
func ifThere(database, script string) string {
	return "SELECT count(*) > 0 AS there, " + literal(connecting(database)) + " AS target FROM pg_catalog.pg_database WHERE datname = " +
		literal(database) + " \\gset\n\\if :there\n\\connect -reuse-previous=on :target\nSET search_path = pg_catalog;\n" + script + ";\n\\endif\n"
}

func rowOf(query, name string) string {
	return "SELECT r FROM (" + query + ") r WHERE name = " + literal(name)
}

// lostIf answers whether a query finds something that undo would not bring back.
func (s Server) lostIf(ctx context.Context, env *minion.Env, query string) (host.Reversal, bool, error) {
	answer, err := s.ask(ctx, env, query)
	return host.Reversal{Lost: "it had settings that are not kept"}, answer != "" || err != nil, err
}

func (s Server) reverseRole(ctx context.Context, env *minion.Env, _ host.Host, change record.Change[Role]) (host.Reversal, error) {
	name := Name(change.Name)
	look := chooseRoles + rowOf(roleQuery, change.Name)
	switch {
	case change.Old == nil:
		owned := "SELECT 1 FROM pg_shdepend JOIN pg_roles ON refobjid = oid WHERE rolname = " + literal(name) + " LIMIT 1"
		return s.reversal(env, look, owned, "DROP ROLE "+identifier(name))
	case strings.HasPrefix(change.Old.Password, "*") && (change.New == nil || change.New.Password != change.Old.Password):
		return host.Reversal{Lost: "the server does not show its password"}, nil
	}
	back := roleStatements(name, change.New, *change.Old)
	if change.New == nil {
		lost, isLost, err := s.lostIf(ctx, env, `SELECT 1 FROM pg_roles r WHERE rolname = `+literal(name)+` AND (rolconnlimit <> -1 OR rolbypassrls
			OR shobj_description(oid, 'pg_authid') IS NOT NULL OR EXISTS (SELECT FROM pg_db_role_setting WHERE setrole = r.oid))`)
		if isLost {
			return lost, err
		}
		members, err := s.memberships(ctx, env, change.Name)
		if err != nil {
			return host.Reversal{}, err
		}
		back = append(back, members...)
	}
	return s.reversal(env, look, "", slices.Concat([]string{"BEGIN"}, back, []string{"COMMIT"})...)
}

// memberships returns the statements that give a group its members.
func (s Server) memberships(ctx context.Context, env *minion.Env, group string) (statements []string, err error) {
	roles, err := s.Roles().All(ctx, env)
	for _, name := range slices.Sorted(maps.Keys(roles)) {
		member := roles[name]
		outside := member
		outside.Groups = without(member.Groups, group)
		outside.Administers = without(member.Administers, group)
		statements = append(statements, roleStatements(Name(name), &outside, member)...)
	}
	return statements, err
}

// ownObjects lists what was made after the server was set up.
const ownObjects = `SELECT oid FROM (SELECT oid FROM pg_class UNION ALL SELECT oid FROM pg_proc UNION ALL SELECT oid FROM pg_type
	UNION ALL SELECT oid FROM pg_namespace) o WHERE oid >= 16384 UNION ALL SELECT oid FROM pg_largeobject_metadata LIMIT 1`

func (s Server) reverseDatabase(_ context.Context, env *minion.Env, _ host.Host, change record.Change[Database]) (host.Reversal, error) {
	look := rowOf(databaseQuery, change.Name)
	name := identifier(change.Name)
	switch {
	case change.New == nil:
		return host.Reversal{Lost: host.DataIsGone}, nil
	case change.Old == nil:
		return s.reversal(env, look, ifThere(change.Name, ownObjects), "DROP DATABASE "+name)
	}
	back := []string{"ALTER DATABASE " + name + " OWNER TO " + identifier(change.Old.Owner)}
	if change.Old.Tablespace != change.New.Tablespace {
		back = append(back, "ALTER DATABASE "+name+" SET TABLESPACE "+identifier(change.Old.Tablespace))
	}
	return s.reversal(env, look, "", back...)
}

func (s Server) reverseSchema(ctx context.Context, env *minion.Env, _ host.Host, change record.Change[Schema]) (host.Reversal, error) {
	look := rowOf(schemaQuery, change.Name)
	if change.Old == nil {
		members := "SELECT 1 FROM pg_depend JOIN pg_namespace n ON refobjid = n.oid WHERE nspname = " + literal(change.Name) + " LIMIT 1"
		return s.reversal(env, look, members, "DROP SCHEMA "+identifier(change.Name))
	}
	lost, isLost, err := s.lostIf(ctx, env, "SELECT 1 FROM pg_namespace WHERE nspname = "+literal(change.Name)+
		" AND (nspacl IS NOT NULL OR obj_description(oid, 'pg_namespace') IS NOT NULL)")
	if isLost {
		return lost, err
	}
	return s.reversal(env, look, "", "CREATE SCHEMA "+identifier(change.Name)+" AUTHORIZATION "+identifier(change.Old.Owner))
}

func (s Server) reverseExtension(_ context.Context, env *minion.Env, _ host.Host, change record.Change[Extension]) (host.Reversal, error) {
	look := rowOf(extensionQuery, change.Name)
	switch {
	case change.Old == nil:
		tables := "SELECT 1 FROM pg_extension WHERE extconfig IS NOT NULL AND extname = " + literal(change.Name)
		return s.reversal(env, look, tables, "DROP EXTENSION "+identifier(change.Name))
	case change.New == nil:
		return host.Reversal{Lost: "what rested on it is gone"}, nil
	case change.New.Version != change.Old.Version:
		return host.Reversal{Lost: "an update has no way back"}, nil
	}
	return s.reversal(env, look, "", "ALTER EXTENSION "+identifier(change.Name)+" SET SCHEMA "+identifier(change.Old.Schema))
}

func (s Server) reverseLanguage(_ context.Context, env *minion.Env, _ host.Host, change record.Change[struct{}]) (host.Reversal, error) {
	verb := "CREATE"
	if change.Old == nil {
		verb = "DROP"
	}
	return s.reversal(env, rowOf(languageQuery, change.Name), "", verb+" EXTENSION "+identifier(change.Name))
}

// reverseAccess gives the role on each object exactly what it holds now.
func (s Server) reverseAccess(ctx context.Context, env *minion.Env, g Grant, wanted map[string]*map[string]bool) (host.Reversal, error) {
	objects, err := s.objects(ctx, env, g)
	if err != nil {
		return host.Reversal{}, err
	}
	back := []string{"BEGIN"}
	var names, spellings []string
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		found := objects[name]
		if wanted[found.Spelling] == nil {
			continue
		}
		names = append(names, literal(name))
		spellings = append(spellings, found.Spelling)
		on := " ON " + strings.ToUpper(string(g.Type)) + " " + found.Spelling
		back = append(back, "REVOKE ALL"+on+" FROM "+identifier(g.Role))
		held := found.Access[string(g.Role)]
		for _, privilege := range slices.Sorted(maps.Keys(held)) {
			back = append(back, "GRANT "+privilege+on+grantee(g.Role, held[privilege]))
		}
	}
	if g.Type == "table" {
		onColumns, err := s.ask(ctx, env, columnGrants(g.Role, spellings))
		if err != nil {
			return host.Reversal{}, err
		}
		back = append(back, onColumns)
	}
	look := "SELECT name, access -> " + literal(g.Role) + " FROM (" + g.Type.catalog().query(g.Schema) + ") r WHERE name IN (" +
		strings.Join(names, ", ") + ") ORDER BY name"
	return s.reversal(env, look, "", append(back, "COMMIT")...)
}

// columnGrants prints the statements that give a role its privileges on the tables' columns. The server revokes
// those along with the table's own.
func columnGrants(role Name, tables []string) string {
	var ids []string
	for _, table := range tables {
		ids = append(ids, literal(table)+"::regclass")
	}
	return `SELECT format('GRANT %s (%I) ON TABLE %s%s;', privilege_type, attname, attrelid::regclass,
CASE WHEN is_grantable THEN ` + literal(grantee(role, true)) + ` ELSE ` + literal(grantee(role, false)) + ` END)
FROM pg_attribute JOIN pg_class c ON c.oid = attrelid, aclexplode(nullif(attacl, '{}'))
WHERE NOT attisdropped AND grantor = relowner AND attrelid IN (` + strings.Join(ids, ", ") + `)
AND CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee)::text END = ` + literal(role)
}
