package ssh_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/nodetest"
)

func TestOpenSSHTakesTheFiles(t *testing.T) {
	node := nodetest.Boot(t)
	apply := func(sls string) nodetest.Result {
		node.WriteFile("/srv/salt/main.sls", sls)
		return node.Run("gosalt", "call", "--local", "--retcode-passthrough", "state.apply", "main")
	}
	node.Shell(`useradd -m ops; su ops -c 'ssh-keygen -q -t ed25519 -N "" -f ~/key'`)
	fingerprint := node.Shell("ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub | cut -d' ' -f2")
	assert.Contains(t, apply(`localhost: {ssh_known_hosts.present: [user: ops, fingerprint: 'SHA256:wrong']}`).Stdout, "none of the keys")
	assert.Zero(t, apply(`
localhost: {ssh_known_hosts.present: [user: ops, fingerprint: '`+fingerprint+`']}
127.0.0.1: {ssh_known_hosts.present: [enc: ssh-ed25519, hash_known_hosts: false]}
login: {ssh_auth.present: [user: ops, source: /home/ops/key.pub]}`).Status)
	assert.Equal(t, "ops 700\nops 600\nroot 644\n1",
		node.Shell("stat -c '%U %a' ~ops/.ssh ~ops/.ssh/known_hosts /etc/ssh/ssh_known_hosts; wc -l <~ops/.ssh/known_hosts"))
	for _, server := range []string{"localhost", "127.0.0.1"} {
		assert.Equal(t, "ops", node.Shell("su ops -c 'ssh -i ~/key -o BatchMode=yes -o UpdateHostKeys=no "+server+" id -un'"))
	}
	assert.Zero(t, apply(`localhost: {ssh_known_hosts.absent: [user: ops]}`).Status)
	assert.Empty(t, node.Shell("cat ~ops/.ssh/known_hosts"))

	node.Shell("echo private >/root/private")
	for _, target := range []string{"/root/private", "/root/planted"} {
		node.Shell("su ops -c 'ln -sf " + target + " ~/.ssh/authorized_keys'")
		assert.Contains(t, apply(`AAAAKEY0: {ssh_auth.present: [user: ops]}`).Stdout, "link is not followed")
	}
	assert.Equal(t, "private", node.Shell("cat /root/private; test ! -e /root/planted"))
}
