package mysql

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

// MySQL 8.4 made these.
func TestVerifiesTheHashesOfMySQL(t *testing.T) {
	for password, digits := range map[string]string{
		"now": "244124303035247458045D0A7D01447954086005641E3126252278415742416A7267454E6A5254552F705366354156" +
			"7864505961334F5A54756F6768594F5179536E4A2E3430",
		"x": "24352467796E560C0B722A2E1E3E717E291419513965332431572E71365464597639524E6234304B43734342537178554D3568" +
			"6456374D4C4E705A2E524969477A5931",
	} {
		hash, err := hex.DecodeString(digits)
		require.NoError(t, err)
		assert.True(t, verifies(string(hash), password), password)
		assert.False(t, verifies(string(hash), "other"), password)
	}
}

func TestStatementSuitsTheServer(t *testing.T) {
	mysql := flavour{plugins: []string{cachingPlugin, "auth_socket"}}
	mariaDB := flavour{isMariaDB: true, plugins: []string{nativePlugin, "ed25519"}}
	for _, test := range []struct {
		server flavour
		given  Credentials
		want   string
	}{
		{mysql, Credentials{Password: "x"}, "IDENTIFIED WITH `caching_sha2_password` BY 'x'"},
		{mysql, Credentials{Hash: "$A$005$x"}, "IDENTIFIED WITH `caching_sha2_password` AS '$A$005$x'"},
		{mysql, Credentials{Passwordless: true}, "IDENTIFIED WITH `caching_sha2_password` BY ''"},
		{mysql, Credentials{Socket: true}, "IDENTIFIED WITH `auth_socket`"},
		{mariaDB, Credentials{Password: "x", Socket: true}, "IDENTIFIED BY 'x'"},
		{mariaDB, Credentials{Password: "x", Plugin: "ed25519"}, "IDENTIFIED WITH `ed25519` USING PASSWORD('x')"},
	} {
		plugin, err := test.server.choose(test.given.plugins("")...)
		require.NoError(t, err)
		statement := test.given.statement(test.server, AccountName{User: "ann"}, nil, plugin)
		assert.Equal(t, "CREATE USER 'ann'@'%' "+test.want, statement)
	}
}

func TestOptionFileReadsAlikeFromAnyEditor(t *testing.T) {
	const clean = "[client]\nuser = ann # me\npassword='a#\\'b'\nssl-passphrase=c\n" +
		"[client-server]\nssl_ca=/ca.pem\n[client-mariadb]\nskip-ssl\nforce\n[other]\nhost=db\n"
	variants := []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean)}
	for _, text := range variants {
		file := optionFile{groups: clientGroups(""), options: map[string]string{}}
		require.NoError(t, file.parse(text, 0))
		assert.Equal(t, "a#'b", file.options["password"])
		assert.Equal(t, []string{"--skip-ssl", "--ssl-ca=/ca.pem", "--user=ann"}, arguments(file.options))
	}
}

func FuzzGrant(f *testing.F) {
	f.Add("select, update (a, `b`)", "`a.``b`.c")
	f.Add("all", "a_b.*")
	f.Fuzz(func(t *testing.T, privileges, on string) {
		var decoded Privileges
		if decoded.DecodeArg(value.Str(privileges)) == nil {
			assert.Zero(t, strings.Count(spell(decoded), "`")%2)
		}
		if parsed, err := parseTarget(on); err == nil {
			assert.Equal(t, parsed.escaped(), parsed.escaped().escaped())
		}
	})
}

func FuzzAnswers(f *testing.F) {
	f.Add("ann\t%\t\t$A$005$x\tANY\t\t\t\n'ann'@'%'\t*.*\tYES\tUSAGE\n")
	f.Add(`<resultset statement="x"><row><field name="a" xsi:nil="true" /><field name="a">&lt;</field></row>`)
	f.Add("[client]\npassword=\"a\\")
	f.Fuzz(func(t *testing.T, answer string) {
		for _, account := range parseAccounts(parseRows(answer)) {
			verifies(account.Password, "x")
		}
		parseResultSets(answer)
		file := optionFile{groups: []string{"client"}, options: map[string]string{}}
		assert.NoError(t, file.parse(strings.ReplaceAll(answer, "!", ""), 0))
	})
}
