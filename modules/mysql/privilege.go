package mysql

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

const (
	allPrivileges = "ALL PRIVILEGES"
	grantOption   = "GRANT OPTION"
	usage         = "USAGE"

	// ALL PRIVILEGES stands at least for these, on every server.
	onTable    = "ALTER,CREATE,CREATE VIEW,DELETE,DROP,INDEX,INSERT,REFERENCES,SELECT,SHOW VIEW,TRIGGER,UPDATE"
	onDatabase = onTable + ",ALTER ROUTINE,CREATE ROUTINE,CREATE TEMPORARY TABLES,EVENT,EXECUTE,LOCK TABLES"
	onServer   = onDatabase + ",CREATE TABLESPACE,CREATE USER,FILE,PROCESS,RELOAD,REPLICATION CLIENT," +
		"REPLICATION SLAVE,SHOW DATABASES,SHUTDOWN,SUPER"

	// Only some servers have these. MySQL's further ones all have an underscore.
	rareAnywhere = "DELETE HISTORY,SHOW CREATE ROUTINE"
	rareOnServer = "BINLOG ADMIN,BINLOG REPLAY,CONNECTION ADMIN,CREATE ROLE,DROP ROLE,FEDERATED ADMIN," +
		"REPLICATION MASTER ADMIN,REPLICATION SLAVE ADMIN,SET USER,SLAVE MONITOR"
)

func canonicalPrivilege(name string) string {
	switch name {
	case "ALL":
		return allPrivileges
	case "BINLOG MONITOR":
		return "REPLICATION CLIENT"
	case "READ ONLY ADMIN":
		return "READ_ONLY ADMIN"
	case "REPLICA MONITOR":
		return "SLAVE MONITOR"
	}
	return strings.Replace(name, "REPLICATION REPLICA", "REPLICATION SLAVE", 1)
}

// Privileges are spelt as the listing does. One on columns is "SELECT (name)", once for each.
type Privileges []string

func (p *Privileges) DecodeArg(given value.Value) error {
	var items []string
	if err := args.Decode(&items, given); err != nil {
		return err
	}
	item := regexp.MustCompile(`^\s*(\w[\w\s]*)(?:\(([^()]+)\)\s*)?(?:,|$)`)
	for rest := strings.Join(items, ","); rest != ""; {
		match := item.FindStringSubmatch(rest)
		if match == nil {
			return fmt.Errorf("expected privileges such as SELECT, UPDATE (name), but got %q", rest)
		}
		rest = rest[len(match[0]):]
		name := canonicalPrivilege(strings.ToUpper(strings.Join(strings.Fields(match[1]), " ")))
		if match[2] == "" {
			*p = append(*p, name)
			continue
		}
		for column := range strings.SplitSeq(match[2], ",") {
			*p = append(*p, name+" ("+strings.ToLower(strings.Trim(column, " \t\n`"))+")")
		}
	}
	if len(*p) == 0 {
		return errors.New("expected privileges such as SELECT, but got none")
	}
	return nil
}

// spell returns privileges for a statement.
func spell(privileges []string) string {
	spelt := slices.Clone(privileges)
	for i, privilege := range spelt {
		if name, column, onColumn := strings.Cut(privilege, " ("); onColumn {
			spelt[i] = name + " (" + identifier(strings.TrimSuffix(column, ")")) + ")"
		}
	}
	return strings.Join(spelt, ", ")
}

// target is what privileges are on. If the table is an asterisk, the database is a pattern as for LIKE.
type target struct{ database, table string }

// parseTarget reads DATABASE.TABLE. Either may stand in backquotes.
func parseTarget(text string) (target, error) {
	match := regexp.MustCompile("(?s)^(`(?:[^`]|``)+`|.+)\\.(`(?:[^`]|``)+`|[^.`]+)$").FindStringSubmatch(text)
	if match == nil || match[1] == "*" && match[2] != "*" {
		return target{}, fmt.Errorf("expected DATABASE.TABLE, DATABASE.* or *.*, but got %s", text)
	}
	bare := func(name string) string {
		if len(name) < len("`x`") || name[0] != '`' || name[len(name)-1] != '`' {
			return name
		}
		return strings.ReplaceAll(name[1:len(name)-1], "``", "`")
	}
	return target{bare(match[1]), bare(match[2])}, nil
}

func (t target) String() string { return t.database + "." + t.table }

func (t target) quoted() string {
	quote := func(name string) string {
		if name == "*" {
			return name
		}
		return identifier(name)
	}
	return quote(t.database) + "." + quote(t.table)
}

// escaped keeps an underscore from matching any character. A percent sign stays a wildcard, as in Salt.
func (t target) escaped() target {
	if t.table == "*" {
		t.database = strings.NewReplacer(`\_`, `\_`, `_`, `\_`).Replace(t.database)
	}
	return t
}

func (t target) all() []string {
	switch {
	case t.database == "*":
		return strings.Split(onServer, ",")
	case t.table == "*":
		return strings.Split(onDatabase, ",")
	}
	return strings.Split(onTable, ",")
}

func (t target) check(privilege string) error {
	known := slices.Concat(t.all(), strings.Split(rareAnywhere, ","), []string{allPrivileges, grantOption, usage})
	name, _, onColumn := strings.Cut(privilege, " (")
	switch {
	case onColumn && t.table == "*":
		return fmt.Errorf("%s needs a table", privilege)
	case onColumn:
		known = []string{"INSERT", "REFERENCES", "SELECT", "UPDATE"}
	case t.database == "*" && strings.Contains(name, "_"):
		return nil
	case t.database == "*":
		known = append(known, strings.Split(rareOnServer, ",")...)
	}
	if slices.Contains(known, name) {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "there is no privilege %s on %s", privilege, t).Suggest(name, slices.Values(known))
}
