package service_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
)

func TestFailedServiceShowsItsJournal(t *testing.T) {
	node := familytest.Boot(t)
	node.WriteFile("/etc/broken.sh", "seq -f 'line %g' 50; printf '%0295dTr0ub4dor3x\\n' 0; echo bad port; exit 1\n")
	node.WriteFile("/etc/systemd/system/broken.service", "[Service]\nType=oneshot\nExecStart=/bin/sh /etc/broken.sh\n")
	node.WriteFile("/srv/pillar/top.sls", "base: {'*': [db]}\n")
	node.WriteFile("/srv/pillar/db.sls", "password: Tr0ub4dor3x\n")
	node.WriteFile("/srv/salt/main.sls", "broken: service.running\n")
	node.WriteFile("/etc/salt/minion", "file_client: local\n")

	own := node.Run("gosalt", "apply", "main")
	assert.Contains(t, own.Stdout, "Its journal ends with:", own.Stderr)
	assert.Contains(t, own.Stdout, "  bad port\n")
	assert.NotContains(t, own.Stdout, "line 40")
	assert.NotContains(t, own.Stdout, "Tr0")

	salts := node.Run("gosalt", "call", "state.apply", "main")
	assert.Contains(t, salts.Stdout, "Result: False")
	assert.NotContains(t, salts.Stdout, "bad port")
}
