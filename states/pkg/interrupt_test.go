package pkg_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/nodetest"
)

// interruptible makes packages each of whose scripts runs /run/cut once, if /run/at holds "PACKAGE SCRIPT".
const interruptible = debs + `echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
	scripts() {
		SCRIPTS=$(mktemp -d); mkdir -p $SCRIPTS/DEBIAN $SCRIPTS/srv/$2; echo $1 >$SCRIPTS/srv/$2/$1
		for script in preinst postinst prerm postrm; do
			printf '#!/bin/sh\nif [ "$(cat /run/at)" = "%s %s" ]; then : >/run/at; . /run/cut; fi\n' $1 $script >$SCRIPTS/DEBIAN/$script
		done
		chmod -R 755 $SCRIPTS
	}
	: >/run/at
	scripts watcher own; echo interest-noawait /srv/watched >$SCRIPTS/DEBIAN/triggers; deb watcher 1
	for version in 1 2; do
		scripts lib own; deb lib $version
		scripts app watched; deb app $version "Depends: lib (= $version)"
	done
	scripts loose own; REPO=/srv/files deb loose 1 'Depends: lib'
	apt-get -qq update; apt-get -qq install watcher`

func TestInterruptions(t *testing.T) {
	t.Parallel()
	s := nodetest.NewSession(t, nodetest.Boot(t))
	s.Shell(interruptible)
	const (
		none      = "dpkg --force-all --purge app loose lib"
		old       = none + "; apt-get -qq install app=1 lib=1"
		killDpkg  = "kill -9 $PPID; exit 1"
		killEvery = "kill -9 $(cat /run/gosalt.pid) 0"
	)
	for _, test := range []struct {
		before, state, after string
		places               []string
	}{
		{none, "installed: [name: app]", "app 2 lib 2", []string{"lib preinst", "app preinst", "lib postinst", "app postinst", "watcher postinst"}},
		{none, "installed: [sources: [loose: /srv/files/loose_1.deb]]", "lib 2 loose 1", []string{"lib preinst", "loose preinst"}},
		{old, "latest: [name: app]", "app 2 lib 2", []string{"app prerm", "app preinst", "app postrm", "lib preinst", "lib postrm", "lib postinst"}},
		{none + "; apt-get -qq install lib", "installed: [pkgs: [lib: '1']]", "lib 1", []string{"lib preinst"}},
		{old, "uptodate: []", "app 2 lib 2", []string{"app prerm", "app preinst", "lib preinst", "lib postinst", "app postinst", "watcher postinst"}},
		{old, "removed: [name: lib]", "", []string{"app prerm", "app postrm", "lib prerm", "lib postrm", "watcher postinst"}},
	} {
		for i, place := range test.places {
			s.Step(test.state+" at "+place, func(t *testing.T, s nodetest.Session) {
				s.Shell(test.before)
				interrupt(s, test.state, place, []string{killDpkg, killEvery}[i%2])
				s.Apply("it: {pkg."+test.state+"}", nameIn(test.state)+" changed")
				s.Apply("it: {pkg."+test.state+"}", nameIn(test.state)+" same")
				assert.Equal(t, test.after, s.Shell(listInstalled))
				assert.Empty(t, s.Shell("dpkg --audit; ls /var/lib/dpkg/updates"))
			})
		}
	}
	s.Step("a hold outlasts a kill", func(t *testing.T, s nodetest.Session) {
		const state = "latest: [name: lib, update_holds: true]"
		s.Shell(none + "; apt-get -qq install lib=1; apt-mark hold lib")
		interrupt(s, state, "lib postinst", killEvery)
		s.Apply("it: {pkg."+state+"}", "lib changed")
		assert.Equal(t, "lib", s.Shell("apt-mark showhold; apt-mark -qq unhold lib >/dev/null"))
		s.Apply("it: {pkg."+state+"}", "lib same")
	})
	for _, signals := range []string{"INT", "HUP", "TERM", "INT INT", "KILL"} {
		s.Step("the transaction ends after "+signals, func(t *testing.T, s nodetest.Session) {
			s.Shell(none)
			interrupt(s, "installed: [name: app]", "lib preinst", "for each in "+signals+"; do kill -$each $(cat /run/gosalt.pid); sleep 0.3; done; echo on >&2")
			s.Shell("timeout 60 sh -c 'while pgrep -x apt-get; do sleep 0.1; done'")
			assert.Equal(t, "app 2 lib 2", s.Shell(listInstalled))
		})
	}
}

const listInstalled = `dpkg-query -Wf '${db:Status-Status} ${Package} ${Version}\n' app lib loose 2>/dev/null | sed -n 's/^installed //p' | xargs`

func nameIn(state string) string {
	if name := regexp.MustCompile(`name: (\w+)`).FindStringSubmatch(state); name != nil {
		return name[1]
	}
	return "it"
}

// interrupt applies a state, during which a package's script runs cut.
func interrupt(s nodetest.Session, state, place, cut string) {
	s.WriteFile("/srv/salt/main.sls", "it: {pkg."+state+"}")
	s.WriteFile("/run/cut", cut)
	s.Shell(fmt.Sprintf(`echo %s >/run/at
		sh -c 'echo $$ >/run/gosalt.pid; exec gosalt call --local state.apply main' >/dev/null 2>&1 || true
		test ! -s /run/at`, place))
}
