package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/nodetest"
)

// saltMaster makes a node what a Salt master leaves behind. Its remotes are its own, behind sshd and a deploy key
// that notes each use.
const saltMaster = `
apt-get install -qq -y --no-install-recommends git gnupg openssh-client >/dev/null
mkdir -p /etc/salt/master.d /etc/salt/pki/master/ssh /srv/states/salt/app /srv/secrets
ssh-keygen -q -N '' -t rsa -f /etc/salt/pki/master/ssh/salt-ssh.rsa
ssh-keygen -q -N '' -t ed25519 -f /etc/salt/deploy.key
useradd -m git
mkdir ~git/.ssh
echo 'command="echo $SSH_ORIGINAL_COMMAND >>asked; exec git-shell -c \"$SSH_ORIGINAL_COMMAND\""' "$(cat /etc/salt/deploy.key.pub)" \
	>~git/.ssh/authorized_keys
ssh-keyscan localhost >>/root/.ssh/known_hosts

cat >/etc/salt/master <<END
fileserver_backend: [gitfs, roots]
gitfs_provider: pygit2
gitfs_privkey: /etc/salt/deploy.key
gitfs_pubkey: /etc/salt/deploy.key.pub
gitfs_remotes:
  - git@localhost:states.git:
    - root: salt
END
cat >/etc/salt/master.d/pillar.conf <<END
git_pillar_privkey: /etc/salt/deploy.key
ext_pillar:
  - git:
    - master git@localhost:secrets.git
END

mkdir -m 700 /etc/salt/gpgkeys
gpg --homedir /etc/salt/gpgkeys --batch --quiet --passphrase '' --quick-generate-key salt future-default
echo "base: {'*': [app]}" | tee /srv/secrets/top.sls >/srv/states/salt/top.sls
{
	printf '#!yaml|gpg\nword: |\n'
	printf tangerine-77 | gpg --homedir /etc/salt/gpgkeys --armor --encrypt --recipient salt | sed 's/^/  /'
} >/srv/secrets/app.sls
echo "/etc/app.conf: {file.managed: [source: 'salt://app/app.conf', template: jinja, mode: '0600']}" >/srv/states/salt/app/init.sls
echo '{{ grains.id }} has {{ pillar.word }}' >/srv/states/salt/app/app.conf
for name in states secrets; do
	git -C /srv/$name init -qb master
	git -C /srv/$name add .
	git -C /srv/$name -c user.name=a -c user.email=a@example.org commit -qm start
	git clone -q --bare /srv/$name ~git/$name.git
done
chown -R git ~git
ln -s "$(command -v gosalt)" /usr/local/bin/salt-ssh
`

func TestAMastersFolderConvergesItsRoster(t *testing.T) {
	master := nodetest.Boot(t, "git", "gnupg", "openssh-client")
	master.Shell(saltMaster)
	key := master.Shell("cat /etc/salt/pki/master/ssh/salt-ssh.rsa.pub")
	var nodes []*nodetest.Node
	for _, name := range []string{"web1", "web2", "db1"} {
		node := master.Up(name)
		node.Shell("useradd -m deploy; mkdir ~deploy/.ssh; echo 'deploy ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/deploy")
		node.Shell("echo '" + key + "' | tee ~deploy/.ssh/authorized_keys >/root/.ssh/authorized_keys")
		master.Shell("ssh-keyscan " + node.Address + " >>/root/.ssh/known_hosts")
		nodes = append(nodes, node)
	}
	master.WriteFile("/etc/salt/roster", fmt.Sprintf("web1: %s\nweb2: {host: %s}\ndb1: {host: %s, user: deploy, sudo: true}\n",
		nodes[0].Address, nodes[1].Address, nodes[2].Address))
	const checksums = "find /etc/salt -type f ! -path '*/gpgkeys/*' | sort | xargs sha256sum"
	before := master.Shell(checksums)

	first := master.Run("salt-ssh", "*", "state.apply")
	assert.Zero(t, first.Status, first)
	assert.Equal(t, 3, strings.Count(first.Stdout, "Succeeded: 1 (changed=1)"), first)
	assert.Regexp(t, `From git@localhost:states.git: master at \w{10}\nFrom git@localhost:secrets.git: master at \w{10}`, first.Stderr)
	assert.NotContains(t, first.Stdout+first.Stderr, "tangerine")
	for _, node := range nodes {
		assert.Equal(t, node.Name+" has tangerine-77", node.Shell("cat /etc/app.conf"))
		assert.Empty(t, node.Run("grep", "-rl", "tangerine", "/var/cache/gosalt-fleet", "/var/log").Stdout)
	}

	master.Shell("rm ~git/asked")
	second := master.Run("salt-ssh", "*", "state.apply")
	assert.Equal(t, 3, strings.Count(second.Stdout, "Succeeded: 1\n"), second)
	assert.Equal(t, "git-upload-pack 'states.git'\ngit-upload-pack 'secrets.git'", master.Shell("cat ~git/asked"), "one question for each remote")

	assert.Contains(t, master.Shell("gosalt validate"), "3 checked: 0 errors, 0 warnings")
	assert.Equal(t, before, master.Shell(checksums))
}
