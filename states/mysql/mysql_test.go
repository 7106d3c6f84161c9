package mysql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestManyUsersShareOneListing(t *testing.T) {
	var sls, listing strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&sls, `user%d:
  mysql_user.present: [password: password, connection_pass: s3cret]
  mysql_grants.present: [grant: select, database: shop.*, user: user%[1]d, connection_pass: s3cret]
`, i)
		fmt.Fprintf(&listing, "user%d\tlocalhost\t\t*2470C0C06DEE42FD1618BB99005ADCA2EC9D1E19\t\t\t\t\n", i)
		fmt.Fprintf(&listing, "'user%d'@'localhost'\tshop.*\tNO\tSELECT\n", i)
	}
	asked := familytest.Questions(t, sls.String(), func(command host.Command) string {
		assert.NotContains(t, strings.Join(command.Argv, " "), "s3cret")
		return listing.String()
	})
	assert.Equal(t, 1, asked)
}

func TestPrivilegesOnColumnsOutliveThoseOnTheTable(t *testing.T) {
	m := familytest.Boot(t, "mariadb-server")
	m.Shell(`mariadb -e "CREATE DATABASE shop; CREATE TABLE shop.t (a INT); CREATE USER app@localhost;
GRANT SELECT (a) ON shop.t TO app@localhost"`)
	const look = "mariadb -Ne 'SHOW GRANTS FOR app@localhost'"
	const grant = "g: {mysql_grants.%s: [database: shop.t, user: app, grant: %s]}"
	onColumn := m.Shell(look)
	m.Undoes(fmt.Sprintf(grant, "present", "select"), look)
	m.Applies(fmt.Sprintf(grant, "present", "select"))
	m.Undoes(fmt.Sprintf(grant, "absent", "select"), look)
	m.Converge(fmt.Sprintf(grant, "present", "select (a), revoke_first: true"))
	m.Prints(look, onColumn)
}
