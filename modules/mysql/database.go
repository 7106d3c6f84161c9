package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// Database leaves empty what a simulation cannot know.
type Database struct {
	CharacterSet string `json:"character_set,omitempty"`
	Collate      string `json:"collate,omitempty"`
}

func (d Database) statement(verb, name string) string {
	return verb + " DATABASE " + identifier(name) + clause("CHARACTER SET", d.CharacterSet) + clause("COLLATE", d.Collate)
}

func (s Server) Databases() record.Kind[Database] {
	return record.Kind[Database]{
		Name: "MySQL database", Place: s.place(), Via: s.via(), List: s.listDatabases, Reverse: s.reverseDatabase,
		Stock: map[string]Database{"information_schema": {}, "mysql": {}, "performance_schema": {}, "sys": {}},
	}
}

const databaseQuery = "SELECT SCHEMA_NAME, DEFAULT_CHARACTER_SET_NAME, DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA"

func (s Server) listDatabases(ctx context.Context, env *minion.Env) (map[string]Database, error) {
	rows, err := s.ask(ctx, env, databaseQuery)
	if err != nil {
		return nil, err
	}
	databases := map[string]Database{}
	for _, row := range rows {
		if len(row) == 3 {
			databases[row[0]] = Database{CharacterSet: row[1], Collate: row[2]}
		}
	}
	return databases, nil
}

// DatabaseSpec is a database as it is to be.
type DatabaseSpec struct {
	Name         string `salt:"name,required" doc:"The database."`
	CharacterSet string `salt:"character_set" doc:"The default for new tables; by default the server's."`
	Collate      string `salt:"collate" doc:"The default collation for new tables; by default that of the character set."`
}

func (d DatabaseSpec) Validate() error {
	const longest = 64
	if d.Name == "" || len([]rune(d.Name)) > longest || strings.HasSuffix(d.Name, " ") {
		return errors.New("a database's name has 1 to 64 characters, and no space at its end")
	}
	if own := characterSetOf(d.Collate); own != "" && d.CharacterSet != "" && !isSame(own, d.CharacterSet) {
		return fmt.Errorf("the collation %s is not one of the character set %s", d.Collate, d.CharacterSet)
	}
	return nil
}

// characterSetOf is empty for MariaDB's collations that suit several.
func characterSetOf(collation string) string {
	name, _, _ := strings.Cut(strings.ToLower(collation), "_")
	if strings.HasPrefix(name, "uca") {
		return ""
	}
	return name
}

// isSame compares character sets or collations. Servers list utf8 as utf8mb3.
func isSame(a, b string) bool {
	canonical := func(name string) string {
		name = strings.ToLower(name)
		if at := strings.Index(name, "_uca"); at >= 0 {
			return name[at+1:]
		}
		return strings.Replace(name, "utf8mb3", "utf8", 1)
	}
	return canonical(a) == canonical(b)
}

func (s Server) WishDatabase(d DatabaseSpec) record.Wish[Database] {
	return record.Wish[Database]{
		Kind: s.Databases(),
		Name: d.Name,
		Want: func(ctx context.Context, env *minion.Env, old *Database) (Database, error) {
			wanted := d.applied(*cmp.Or(old, &Database{}))
			if old != nil && wanted == *old {
				return wanted, nil
			}
			if err := s.checkNames(ctx, env, d); err != nil {
				return Database{}, err
			}
			return wanted, nil
		},
		Put: func(ctx context.Context, env *minion.Env, h host.Host, old *Database, wanted Database) error {
			verb := "ALTER"
			if old == nil {
				verb = "CREATE"
			}
			return s.run(ctx, env, h, wanted.statement(verb, d.Name))
		},
	}
}

func (d DatabaseSpec) applied(database Database) Database {
	characterSet := cmp.Or(d.CharacterSet, characterSetOf(d.Collate))
	if characterSet != "" && !isSame(characterSet, database.CharacterSet) {
		database = Database{CharacterSet: characterSet}
	}
	if d.Collate != "" && !isSame(d.Collate, database.Collate) {
		database.Collate = d.Collate
	}
	return database
}

// checkNames has the server read the character set and the collation.
func (s Server) checkNames(ctx context.Context, env *minion.Env, d DatabaseSpec) error {
	if d.CharacterSet+d.Collate == "" {
		return nil
	}
	characterSet := cmp.Or(d.CharacterSet, characterSetOf(d.Collate), "utf8mb4")
	_, err := s.ask(ctx, env, "DO CONVERT('' USING "+literal(characterSet)+")"+clause("COLLATE", d.Collate))
	if record.IsFresh(env.View(), err) {
		return nil
	}
	return err
}

func (s Server) DatabaseRemoval(name string) record.Removal[Database] {
	return record.Removal[Database]{
		Kind: s.Databases(),
		Name: name,
		Check: func(context.Context, *minion.Env) error {
			if slices.Contains([]string{"information_schema", "mysql", "performance_schema"}, name) {
				return fmt.Errorf("the database %s is the server's own, and is never dropped", name)
			}
			return nil
		},
		Delete: func(ctx context.Context, env *minion.Env, h host.Host) error {
			return s.run(ctx, env, h, "DROP DATABASE "+identifier(name))
		},
	}
}
