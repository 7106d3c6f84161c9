package cron_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/nodetest"
)

func TestAUserEditsTheOwnTableThroughCrontab(t *testing.T) {
	node := nodetest.Boot(t, "cron")
	node.Shell("apt-get update -qq; apt-get install -qq -y cron; echo '@daily hello' | crontab -u nobody -")
	node.Shell("su nobody -s /bin/sh -c 'cd /; gosalt call --local cron.set_env nobody A b'")
	assert.Equal(t, "@daily hello\nA=b", node.Shell("crontab -u nobody -l | sed -n '1p;$p'"))
}
