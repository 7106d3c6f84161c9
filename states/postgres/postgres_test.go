package postgres_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
	"gosalt/modules/postgres"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestManyRolesShareOneListing(t *testing.T) {
	const hash = "md50123456789abcdef0123456789abcdef"
	roles := map[string]postgres.Role{}
	access := map[string]map[string]bool{}
	var sls strings.Builder
	for i := range 1000 {
		name := fmt.Sprint("user", i)
		roles[name] = postgres.Role{Password: hash, ValidUntil: "2090-01-01 00:00:00"}
		access[name] = map[string]bool{"CONNECT": false}
		fmt.Fprintf(&sls, `%s:
  postgres_user.present: [password: %s, valid_until: '2090-01-01']
  postgres_privileges.present: [object_type: database, object_name: shop, privileges: CONNECT]
`, name, hash)
	}
	asked := familytest.Questions(t, sls.String(), func(command host.Command) string {
		listing, err := json.Marshal(roles)
		if strings.Contains(command.Stdin, "FROM pg_database") {
			listing, err = json.Marshal(map[string]any{"shop": map[string]any{"owner": "postgres", "access": access}})
		}
		require.NoError(t, err)
		return string(listing)
	})
	assert.Equal(t, 3, asked, "roles, databases and their privileges")
}

func TestUndoKeepsPrivilegesOnColumns(t *testing.T) {
	m := familytest.Boot(t, "postgresql")
	const psql = `cd / && runuser -u postgres -- psql -qAtXc `
	m.Shell(psql + `'CREATE ROLE app; CREATE TABLE t (a int, "B" int); GRANT SELECT (a) ON t TO app;
GRANT UPDATE ("B") ON t TO app WITH GRANT OPTION'`)
	const look = psql + `"SELECT has_table_privilege('app', 't', 'SELECT'), attacl FROM pg_attribute
WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum"`
	const grant = "app: {postgres_privileges.%s: [object_type: table, object_name: t, privileges: SELECT]}"
	m.Undoes(fmt.Sprintf(grant, "present"), look)
	m.Applies(fmt.Sprintf(grant, "present"))
	m.Undoes(fmt.Sprintf(grant, "absent"), look)
}

// A psql that drops REVOKE stands in for version 16, where that only warns about another role's grant.
func TestNoSuccessLeavesARoleItsAccess(t *testing.T) {
	m := familytest.Boot(t, "postgresql")
	m.Applies("staff: postgres_group.present\napp: {postgres_user.present: [groups: staff]}")
	m.Fails("app: {postgres_user.present: [valid_until: -infinity]}", "must be a time or infinity")
	m.Shell(`printf '#!/bin/sh\ngrep -v ^REVOKE | /usr/bin/psql "$@"\n' >/usr/local/bin/psql && chmod +x /usr/local/bin/psql`)
	m.Fails("app: {postgres_privileges.absent: [object_type: group, object_name: staff]}", "still a member of staff")
}
