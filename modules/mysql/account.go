package mysql

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// AccountName is a user as seen from some hosts.
type AccountName struct{ User, Host string }

// host is as the server stores it.
func (n AccountName) host() string { return cmp.Or(strings.ToLower(n.Host), "%") }

func (n AccountName) String() string { return n.User + "@" + n.host() }

func (n AccountName) quoted() string { return literal(n.User) + "@" + literal(n.host()) }

// Account is how a user logs in, and what it may do.
type Account struct {
	Plugin string `json:"plugin,omitempty"`
	// Password is the hash.
	Password string `json:"password,omitempty"`
	// Require is what it needs of TLS, as SQL says it.
	Require string `json:"require,omitempty"`
	// Grants holds the privileges under DATABASE.TABLE, either of which may be an asterisk.
	Grants map[string][]string `json:"grants,omitempty"`
}

// MariaDB runs what stands between /*M! and */. Before 10.4 it kept a hash in the column Password.
const accountScript = `SELECT User, Host, plugin, COALESCE(/*M! NULLIF(Password, ''), */ authentication_string, ''),
	ssl_type, ssl_cipher, x509_issuer, x509_subject FROM mysql.user;
SET group_concat_max_len = 1000000;
SELECT CAST(GRANTEE AS BINARY), CAST(o AS BINARY), MAX(IS_GRANTABLE), GROUP_CONCAT(p) FROM (
	SELECT GRANTEE, '*.*' o, IS_GRANTABLE, PRIVILEGE_TYPE p FROM information_schema.USER_PRIVILEGES
	UNION ALL SELECT GRANTEE, CONCAT(TABLE_SCHEMA, '.*'), IS_GRANTABLE, PRIVILEGE_TYPE
		FROM information_schema.SCHEMA_PRIVILEGES
	UNION ALL SELECT GRANTEE, CONCAT(TABLE_SCHEMA, '.', TABLE_NAME), IS_GRANTABLE, PRIVILEGE_TYPE
		FROM information_schema.TABLE_PRIVILEGES
	UNION ALL SELECT GRANTEE, CONCAT(TABLE_SCHEMA, '.', TABLE_NAME), IS_GRANTABLE,
		CONCAT(PRIVILEGE_TYPE, ' (', LOWER(COLUMN_NAME), ')') FROM information_schema.COLUMN_PRIVILEGES
) held GROUP BY 1, 2`

// Accounts are named USER@HOST.
func (s Server) Accounts() record.Kind[Account] {
	root := Account{Grants: map[string][]string{"*.*": append(target{"*", "*"}.all(), grantOption)}}
	return record.Kind[Account]{
		Name: "MySQL user", Place: s.place(), Via: s.via(), Stock: map[string]Account{"root@localhost": root},
		Reverse: s.reverseAccount,
		List: func(ctx context.Context, env *minion.Env) (map[string]Account, error) {
			rows, err := s.ask(ctx, env, accountScript)
			if err != nil {
				return nil, err
			}
			return parseAccounts(rows), nil
		},
	}
}

// parseAccounts tells the rows of accounts from those of privileges by their length.
func parseAccounts(rows [][]string) map[string]Account {
	accounts := map[string]Account{}
	grantsOf := map[string]map[string][]string{}
	for _, row := range rows {
		switch {
		case len(row) == 8:
			need := tls{
				SSL: row[4] == "ANY", X509: row[4] == "X509", Cipher: row[5], Issuer: row[6], Subject: row[7],
			}
			account := Account{
				Plugin: cmp.Or(row[2], nativePlugin), Password: row[3], Require: need.String(),
				Grants: map[string][]string{},
			}
			accounts[row[0]+"@"+row[1]] = account
			grantsOf["'"+row[0]+"'@'"+row[1]+"'"] = account.Grants
		case len(row) == 4 && grantsOf[row[0]] != nil:
			listed := strings.Split(row[3], ",")
			if row[2] == "YES" {
				listed = append(listed, grantOption)
			}
			for i, name := range listed {
				listed[i] = canonicalPrivilege(name)
			}
			grantsOf[row[0]][row[1]] = without(listed, usage)
		}
	}
	return accounts
}

func (s Server) AccountRemoval(name AccountName) record.Removal[Account] {
	return record.Removal[Account]{
		Kind: s.Accounts(),
		Name: name.String(),
		Delete: func(ctx context.Context, env *minion.Env, h host.Host) error {
			return s.run(ctx, env, h, "DROP USER "+name.quoted())
		},
	}
}

// union and without leave the lists themselves alone, which a listing shares.
func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func without(names []string, unwanted ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
