package redis_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestUndoWaitsForTheServer(t *testing.T) {
	m := familytest.Boot(t, "redis-server")
	m.Shell("systemctl start redis-server; redis-cli set k old; redis-cli save")
	const key = "k: {redis.string: [value: new]}"
	m.Undoes(key+"\nredis-server: service.dead", "redis-cli get k || :")

	m.Applies(key)
	m.Shell("systemctl stop redis-server; ! gosalt undo; systemctl start redis-server; gosalt undo")
	m.Prints("redis-cli get k", "old")

	m.Applies(key)
	m.Shell("redis-cli set k newer; systemctl stop redis-server; ! gosalt undo; systemctl start redis-server; ! gosalt undo")
	m.Prints("redis-cli get k", "newer")
}

func TestExpiredKeyIsNotSetAgain(t *testing.T) {
	familytest.Questions(t, "old: {redis.string: [value: x, expireat: 1000]}", func(host.Command) string {
		return `"none"` + "\nNULL\n" + `"2000","0"` + "\n-2\n"
	})
}
