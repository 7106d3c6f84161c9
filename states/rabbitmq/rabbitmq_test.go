package rabbitmq_test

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
	const guestHash = "MiDBv3kqJT891szR5Ypo2dgdMRiNYw6NPctCaMbQ5nrw3X/v"
	sls := "/: rabbitmq_vhost.present\nold: rabbitmq_policy.absent\n"
	var users []string
	for i := range 1000 {
		sls += fmt.Sprintf("user%d: {rabbitmq_user.present: [password: guest, force: true, tags: [b, a]]}\n", i)
		users = append(users, fmt.Sprintf(`{"name": "user%d", "password_hash": %q, "tags": "a,b"}`, i, guestHash))
	}
	asked := familytest.Questions(t, sls, func(host.Command) string {
		return `{"vhosts": [{"name": "/"}], "users": [` + strings.Join(users, ",") + "]}"
	})
	assert.Equal(t, 1, asked)
}

func TestUndo(t *testing.T) {
	m := familytest.BootFor(t, "testdata/broker.txtar")
	m.Undoes(`
shop: rabbitmq_vhost.present
ann: {rabbitmq_user.present: [password: one, perms: [shop: [a, b, c]]]}
guest: {rabbitmq_user.present: [password: two, tags: [monitoring], perms: [shop: [a, b, c]]]}
ttl: {rabbitmq_policy.present: [pattern: '^a{1}', definition: {message-ttl: 5}]}
rabbitmq_shovel: rabbitmq_plugin.enabled`,
		"rabbitmqctl -q export_definitions - --format json; rabbitmq-plugins -q list -m -e")

	m.Applies("r&d: {rabbitmq_user.present: [password: three, perms: [/: [a, b, c]]]}")
	m.Shell(`rabbitmqctl set_topic_permissions 'r&d' amq.topic a b
		rabbitmqctl set_user_limits 'r&d' '{"max-channels": 5}'`)
	m.Undoes("r&d: rabbitmq_user.absent", "rabbitmqctl -q export_definitions - --format json")
}
