package redis_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestExpiredKeyIsNotSetAgain(t *testing.T) {
	familytest.Questions(t, "old: {redis.string: [value: x, expireat: 1000]}", func(host.Command) string {
		return `"none"` + "\nNULL\n" + `"2000","0"` + "\n-2\n"
	})
}
