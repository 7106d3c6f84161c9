package etcd_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestHiddenAndExpiringKeys(t *testing.T) {
	m := familytest.BootFor(t, "testdata/keys.txtar")
	const keys = "curl --silent http://127.0.0.1:2379/v2/keys"
	m.Applies(`/app/a: {etcd.set: [value: one, ttl: 600]}
/app/_b: {etcd.set: [value: two]}`)
	m.Unchanged("/app/a: {etcd.set: [value: one]}")
	assert.NotContains(t, m.Shell(keys+"/app/a"), "ttl")

	m.Applies("/app: {etcd.rm: [recurse: true]}")
	assert.Contains(t, m.Shell("gosalt undo"), "etcd lists no such keys")
	assert.Contains(t, m.Shell(keys+"/app/a"), `"value":"one"`)
}
