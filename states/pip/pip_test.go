package pip_test

import (
	"fmt"
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestANewTagOrExtraIsInstalled(t *testing.T) {
	m := familytest.Boot(t, "python3-venv", "python3-pip", "git")
	m.Shell(`mkdir -p /srv/a /srv/b && cd /srv/a && python3 -m venv --system-site-packages /srv/env
echo 'import setuptools; setuptools.setup(name="b", version="1")' >../b/setup.py
pip wheel -q --no-index --no-build-isolation --wheel-dir /srv/wheels ../b
echo 'import setuptools; setuptools.setup(name="a", version="1", py_modules=["a"], extras_require={"more": ["b"]})' >setup.py
git init -q
for tag in v1 v2; do
	echo "print('$tag')" >a.py && git add . && git -c user.name=t -c user.email=t@example.org commit -qm $tag && git tag $tag
done
printf '[url "/srv/"]\ninsteadOf = https://git.invalid/\n' >/etc/gitconfig`)
	const state = "a: {pip.installed: [name: '%s', bin_env: /srv/env, no_index: true, find_links: /srv/wheels]}"
	for _, tag := range []string{"v1", "v2"} {
		m.Converge(fmt.Sprintf(state, "git+https://git.invalid/a@"+tag+"#egg=a"))
		m.Prints("/srv/env/bin/python -m a", m.Shell("echo "+tag))
	}
	m.Converge(fmt.Sprintf(state, "a[more]"))
}
