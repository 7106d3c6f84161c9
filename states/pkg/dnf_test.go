package pkg_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/nodetest"
)

// rpmMachine makes a Debian node pass for Rocky Linux, with a repository of a few packages.
const rpmMachine = `[ -e /usr/bin/dnf ] || ln -s dnf5 /usr/bin/dnf
	rm /etc/os-release; printf 'ID="rocky"\nID_LIKE="rhel centos fedora"\nVERSION_ID="9"\n' >/etc/os-release
	mkdir -p /etc/dnf/vars /etc/dnf/plugins; echo 9 >/etc/dnf/vars/releasever; touch /etc/dnf/plugins/versionlock.list
	printf '[main]\nenabled=0\n' >/etc/dnf/plugins/local.conf # Debian turns this plugin on, which keeps a repository of its own
	package() {
		name=$1 version=$2; shift 2
		printf '%s\n' "Name: $name" "Version: $version" 'Release: 1' 'Summary: test' 'License: none' 'BuildArch: noarch' "$@" %description %files >/tmp/spec
		rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/spec
	}
	package one 1.0 'Requires: lib'; package lib 1.0; package two 1.0 'Epoch: 2'; package three 1.0 'Provides: virtual'; package loose 1.0
	package base 1.0; package app 1.0 'Requires: base'; package rival 1.0 'Conflicts: base'; package heir 1.0 'Obsoletes: app < 2'
	for version in 1.9 1.10 2.0; do package tool $version; done
	createrepo_c -q /srv/rpms`

func TestDNF4(t *testing.T) { testDNF(t, "dnf", "dnf-plugins-core") }

func TestDNF5(t *testing.T) {
	nodetest.Require(t)
	if offer, _ := exec.Command("apt-cache", "policy", "^dnf5$").Output(); len(offer) == 0 {
		t.Skip("this machine's apt does not offer dnf5, which came after Debian 13")
	}
	testDNF(t, "dnf5")
}

func testDNF(t *testing.T, packages ...string) {
	t.Parallel()
	packages = append(packages, "rpm", "createrepo-c")
	s := nodetest.NewSession(t, nodetest.Boot(t, packages...))
	s.Shell("apt-get install -qq " + strings.Join(packages, " "))
	s.Shell(rpmMachine)
	s.Step("a repository and its packages in one run", func(t *testing.T, s nodetest.Session) {
		states := s.Converge(`local: {pkgrepo.managed: [humanname: Local, baseurl: 'file:///srv/rpms', gpgcheck: false]}
all: {pkg.installed: [names: [one, two]]}`, "local", "one", "two")
		assert.JSONEq(t, `{"lib": {"old": "", "new": "1.0-1"}, "one": {"old": "", "new": "1.0-1"}}`, string(states["one"].Changes))
		assert.JSONEq(t, `{"two": {"old": "", "new": "2:1.0-1"}}`, string(states["two"].Changes))
	})
	s.Step("a preview without lists does not foresee a failure", func(_ *testing.T, s nodetest.Session) {
		s.Shell("dnf clean all")
		s.Converge("three: {pkg.installed: [refresh: false]}", "three")
		s.Converge("three: pkg.removed", "three")
	})
	s.Step("versions, holds and upgrades", func(t *testing.T, s nodetest.Session) {
		s.Converge("tool: {pkg.installed: [version: '1.*', hold: true]}", "tool")
		assert.JSONEq(t, `"1.10-1"`, s.Call("pkg.version tool"))
		assert.Contains(t, s.Apply("tool: {pkg.installed: [version: '1.9']}", "tool pending", "test=True")["tool"].Warnings,
			"tool is held, so dnf may refuse version 1.9-1; update_holds allows it")
		s.Apply("tool: {pkg.installed: [version: '1.9', refresh: false]}", "tool failed")
		assert.Contains(t, s.Run("gosalt", "call", "--local", "pkg.hold", "unknown").Stderr, "cannot hold unknown")
		s.Apply("tool: {pkg.installed: [version: '1.9', refresh: false, update_holds: true]}\nall: pkg.uptodate", "tool changed; all same")
		s.Apply("tool: pkg.unheld\nall: pkg.uptodate", "tool pending; all pending", "test=True")
		states := s.Apply("tool: pkg.unheld\nall: pkg.uptodate", "tool changed; all changed")
		assert.JSONEq(t, `{"tool": {"old": "1.9-1", "new": "2.0-1"}}`, string(states["all"].Changes))
	})
	s.Step("capabilities, files and unknown names", func(_ *testing.T, s nodetest.Session) {
		const sls = "virtual: pkg.installed\nloose: {pkg.installed: [sources: [loose: /srv/rpms/noarch/loose-1.0-1.noarch.rpm]]}\ntool: pkg.latest\nunknown: pkg.installed"
		s.Apply(sls, "virtual changed; loose changed; tool same; unknown failed")
		s.Apply(sls, "virtual same; loose same; tool same; unknown failed")
	})
	s.Step("a preview asks the resolver", func(t *testing.T, s nodetest.Session) {
		preview := s.Apply("app: pkg.installed\nbase: pkg.removed", "app pending; base pending", "test=True")
		assert.Contains(t, preview["base"].Comment, "would be removed: app")
		s.Shell("dnf -qy --setopt=obsoletes=0 install app")
		assert.Contains(t, s.Apply("heir: pkg.installed", "heir pending", "test=True")["heir"].Comment, "would be removed: app")
		assert.Contains(t, s.Apply("all: pkg.uptodate", "all pending", "test=True")["all"].Comment, "would be removed: app")
		assert.Contains(t, s.Apply("rival: {pkg.installed: [refresh: false]}", "rival failed", "test=True")["rival"].Comment, "conflicts with base")
		s.Apply("heir: {pkg.installed: [allow_removals: false]}", "heir failed")
		s.Apply("app: pkg.held\nbase: pkg.removed", "app pending; base failed", "test=True")
		s.Apply("app: pkg.held\nbase: pkg.removed", "app changed; base failed")
		s.Converge("app: pkg.unheld\nbase: pkg.removed", "app", "base")
	})
	s.Step("removal", func(t *testing.T, s nodetest.Session) {
		s.Converge("gone: {pkg.removed: [pkgs: [lib, two]]}\nlocal: pkgrepo.absent", "gone", "local")
		assert.Equal(t, "loose\nthree\ntool", s.Shell(`rpm -qa --qf '%{NAME}\n' | sort; ls /etc/yum.repos.d`))
	})
}
