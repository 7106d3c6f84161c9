package npm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestManyPackagesShareOneListing(t *testing.T) {
	var sls strings.Builder
	var entries []string
	for i := range 1000 {
		fmt.Fprintf(&sls, "p%d@1: npm.installed\n", i)
		entries = append(entries, fmt.Sprintf(`"p%d": {"version": "1.2.0"}`, i))
	}
	listing := `{"dependencies": {` + strings.Join(entries, ",") + "}}"
	assert.Equal(t, 1, familytest.Questions(t, sls.String(), func(host.Command) string { return listing }))
}

func TestUndoKeepsTheProjectOfAWorkspace(t *testing.T) {
	m := familytest.Boot(t, "npm")
	m.Shell(`mkdir -p /srv/demo1 /srv/mono/parts/web && cd /srv && echo offline=true >/root/.npmrc
echo '{"name": "demo", "version": "1.0.0"}' >demo1/package.json
echo '{"workspaces": ["parts/*"]}' >mono/package.json
echo '{}' >mono/parts/web/package.json`)
	m.Undoes("/srv/demo1: {npm.installed: [dir: /srv/mono/parts/web]}", "find /srv/mono | sort; cat /srv/mono/parts/web/package.json")
}

func TestAServerGetsTheLoginOfAURL(t *testing.T) {
	m := familytest.Boot(t, "npm", "git", "nginx-light")
	m.Shell(`mkdir -p /srv/www /srv/app /srv/package && cd /srv
echo '{"name": "packed", "version": "1.0.0"}' >package/package.json
tar czf www/packed.tgz package
sed -i s/packed/cloned/ package/package.json
cd package && git init -q && git add . && git -c user.name=t -c user.email=t@example.org commit -qm first
git clone -q --bare . ../www/cloned.git && git -C ../www/cloned.git update-server-info
printf 'ann:{PLAIN}s3@cret\nbob:{PLAIN}s3cret\n' >/etc/nginx/users
echo 'server { listen 127.0.0.1:8808; root /srv/www; auth_basic npm; auth_basic_user_file users; }' >/etc/nginx/sites-enabled/default
systemctl restart nginx`)
	m.Converge(`both:
  npm.installed:
    - dir: /srv/app
    - pkgs: ['http://ann:s3%40cret@127.0.0.1:8808/packed.tgz', 'git+http://bob:s3cret@127.0.0.1:8808/cloned.git']`)
	m.Prints("ls /srv/app/node_modules | xargs; grep -rl cret /srv/app || true", m.Shell("echo cloned packed"))
}
