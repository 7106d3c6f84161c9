package pkg_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/nodetest"
)

// suseMachine makes a Debian node pass for openSUSE, with a repository of a few packages and a signed one.
const suseMachine = `rm /etc/os-release
	printf 'ID="opensuse-leap"\nID_LIKE="suse opensuse"\nVERSION_ID="15.6"\n' >/etc/os-release
	echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros # where zypper has it
	package() {
		name=$1 version=$2; shift 2
		printf '%s\n' "Name: $name" "Version: $version" 'Release: 1' 'Summary: test' 'License: none' 'BuildArch: noarch' \
			"$@" %description %files >/tmp/spec
		rpmbuild --quiet -bb --define "_rpmdir $into" /tmp/spec
	}
	into=/srv/rpms
	package one 1.0 'Requires: lib'; package lib 1.0; package two 1.0 'Epoch: 2'; package three 1.0 'Provides: virtual'
	package base 1.0; package app 1.0 'Requires: base'; package rival 1.0 'Conflicts: base'
	package heir 1.0 'Obsoletes: app < 2'; package patterns-web 3 'Provides: pattern() = web_server'; package ranked 2.0
	for version in 1.9 1.10 2.0; do package tool $version; done
	into=/srv/files; package loose 1.0
	into=/srv/signed; package ranked 1.0
	createrepo_c -q /srv/rpms; createrepo_c -q /srv/signed
	cd /srv/signed/repodata
	gpg -q --batch --passphrase '' --quick-generate-key test rsa2048 sign never
	gpg -q --armor --detach-sign repomd.xml; gpg --armor --export >repomd.xml.key
	mv /srv/signed /srv/away`

func TestZypper(t *testing.T) {
	t.Parallel()
	s := nodetest.NewSession(t, nodetest.Boot(t, "zypper", "rpm", "createrepo-c", "gnupg"))
	s.Shell("apt-get install -qq --no-install-recommends zypper rpm createrepo-c gnupg; mkdir -p /etc/rpm")
	s.Shell(suseMachine)
	s.Step("a repository and its packages in one run", func(t *testing.T, s nodetest.Session) {
		const sls = "local: {pkgrepo.managed: [baseurl: 'file:///srv/rpms', gpgcheck: false, refresh: true]}\n"
		s.Converge(sls, "local")
		s.Apply("one: pkg.installed", "one pending", "test=True")
		assert.Empty(t, s.Shell("find /var/cache/zypp -name repomd.xml"), "the preview fetched lists")
		states := s.Converge("all: {pkg.installed: [names: [one, two, virtual, 'pattern:web_server']]}",
			"one", "two", "virtual", "pattern:web_server")
		assert.Contains(t, string(states["one"].Changes), `"lib"`)
		assert.JSONEq(t, `{"two": {"old": "", "new": "2:1.0-1"}}`, string(states["two"].Changes))
	})
	s.Step("a key is imported though the first try fails, and priority counts", func(t *testing.T, s nodetest.Session) {
		const sls = "signed: {pkgrepo.managed: [baseurl: 'file:///srv/signed', gpgautoimport: true, priority: 90]}"
		s.Apply(sls, "signed failed")
		s.Shell("mv /srv/away /srv/signed")
		s.Converge(sls, "signed")
		assert.JSONEq(t, `"1.0-1"`, s.Call("pkg.latest_version ranked"))
		s.Converge("ranked: {pkg.installed: [fromrepo: local]}", "ranked")
		assert.JSONEq(t, `"2.0-1"`, s.Call("pkg.version ranked"))
		assert.JSONEq(t, `{"ranked": {"edition": "2.0-1"}}`, s.Call("pkg.info_installed unknown ranked attr=edition,epoch"))
		assert.JSONEq(t, `""`, s.Call("pkg.owner /etc/passwd"))
		s.Converge("signed: pkgrepo.absent", "signed")
	})
	s.Step("versions, locks and upgrades", func(t *testing.T, s nodetest.Session) {
		s.Converge("tool: {pkg.installed: [version: '1.*', hold: true]}", "tool")
		s.Apply("tool: {pkg.installed: [version: '1.9']}", "tool failed")
		s.Apply("tool: {pkg.installed: [version: '1.9', update_holds: true]}\nall: pkg.uptodate", "tool changed; all same")
		states := s.Converge("tool: pkg.unheld\nall: pkg.uptodate", "tool", "all")
		assert.JSONEq(t, `{"tool": {"old": "1.9-1", "new": "2.0-1"}}`, string(states["all"].Changes))
		s.Shell("zypper addlock 't*' one=1.0-1")
		assert.Contains(t, s.Apply("tool: pkg.unheld", "tool failed")["tool"].Comment, "held by the lock t*")
		s.Converge("all: {pkg.unheld: [all: true]}", "all")
	})
	s.Step("files and unknown names", func(_ *testing.T, s nodetest.Session) {
		s.Converge("loose: {pkg.installed: [sources: [loose: /srv/files/noarch/loose-1.0-1.noarch.rpm], skip_verify: true]}",
			"loose")
		s.Apply("tool: pkg.latest\nloose: pkg.latest\nunknown: pkg.installed", "tool same; loose same; unknown failed")
	})
	s.Step("a preview asks the resolver", func(t *testing.T, s nodetest.Session) {
		s.Shell("zypper -n install app")
		states := s.Apply("rival: {pkg.installed: [refresh: false]}\nheir: pkg.installed",
			"rival failed; heir pending", "test=True")
		assert.Contains(t, states["rival"].Comment, "conflicts with")
		assert.Contains(t, states["heir"].Comment, "would be removed: app")
		s.Apply("heir: {pkg.installed: [allow_removals: false]}", "heir failed")
		s.Apply("app: pkg.held\nbase: pkg.removed", "app pending; base failed", "test=True")
		s.Apply("app: pkg.held\nbase: pkg.removed", "app changed; base failed")
		s.Converge("app: pkg.unheld\nbase: pkg.removed", "app", "base")
	})
	s.Step("removal", func(t *testing.T, s nodetest.Session) {
		s.Converge("gone: {pkg.removed: [pkgs: [lib, two, 'pattern:web_server']]}\nlocal: pkgrepo.absent", "gone", "local")
		assert.Equal(t, "gpg-pubkey\nloose\nranked\nthree\ntool",
			s.Shell(`rpm -qa --qf '%{NAME}\n' | sort; ls /etc/zypp/repos.d`))
	})
}
