package postgres

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseClusters(t *testing.T) {
	listing := "9.6 main 5432 down,recovery postgres /srv/my data /var/log/postgresql/postgresql-9.6-main.log\r\nnoise"
	assert.Equal(t, map[string]Cluster{"9.6/main": {Port: "5432", Datadir: "/srv/my data"}}, parseClusters(listing))
}

func FuzzPassword(f *testing.F) {
	f.Add("SCRAM-SHA-256$2:c2FsdA==$a:b", "\uFB01rst")
	f.Add("md5", "md5 is no hash")
	f.Fuzz(func(t *testing.T, stored, password string) {
		verifies(stored, "ann", password)
		for _, encryption := range []Encryption{withMD5, withSCRAM} {
			hash := encryption.hash("ann", password)
			assert.True(t, verifies(hash, "ann", password))
			assert.False(t, verifies(hash, "ann", password+"x"))
		}
	})
}

func FuzzAnswers(f *testing.F) {
	f.Add("a,b\n1,\"x\ny\"\n")
	f.Add("15 main 5432 online postgres /var/lib/postgresql/15/main syslog\n")
	f.Fuzz(func(t *testing.T, answer string) {
		parseClusters(answer)
		rows, err := parseRows(answer)
		assert.NotEqual(t, rows == nil, err == nil)
	})
}
