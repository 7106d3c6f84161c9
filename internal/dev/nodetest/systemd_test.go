package nodetest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/nodetest"
)

// units defines "unit NAME [LINE...]", a service that notes each start in /run/NAME.events.
const units = `unit() {
	name=$1; shift
	printf '%s\n' '[Unit]' StartLimitIntervalSec=0 '[Install]' WantedBy=multi-user.target '[Service]' \
		'ExecStartPre=/bin/sh -c "echo start $WORD >>/run/%N.events"' 'ExecStart=/bin/sleep infinity' "$@" >/lib/systemd/system/$name.service
}
`

func TestServices(t *testing.T) {
	t.Parallel()
	s := nodetest.NewSession(t, nodetest.Boot(t))
	s.Step("enabling does not swallow a restart", func(t *testing.T, s nodetest.Session) {
		s.Shell(units + "unit a; systemctl start a")
		s.Converge("/etc/a.conf: {file.managed: [contents: x]}\na: {service.running: [enable: true, watch: [file: /etc/a.conf]]}", "/etc/a.conf", "a")
		assert.Equal(t, "start\nstart\nenabled", s.Shell("cat /run/a.events; systemctl is-enabled a"))
	})
	s.Step("a link that was removed by hand is noticed", func(_ *testing.T, s nodetest.Session) {
		s.Shell("systemctl show a; rm /etc/systemd/system/multi-user.target.wants/a.service")
		s.Converge("a: service.enabled", "a")
	})
	s.Step("a unit that is enabled until the next boot does not start at boot", func(t *testing.T, s nodetest.Session) {
		s.Shell(units + "unit brief; systemctl enable --runtime brief")
		s.Apply("brief: service.disabled", "brief same")
		s.Converge("brief: service.enabled", "brief")
		assert.Equal(t, "enabled", s.Shell("systemctl is-enabled brief"))
		s.Converge("brief: service.disabled", "brief")
	})
	s.Step("a unit that a generator enables has no switch", func(t *testing.T, s nodetest.Session) {
		s.WriteFile("/etc/systemd/system-generators/g", "#!/bin/sh\nmkdir -p $1/multi-user.target.wants; ln -s /lib/systemd/system/g.service $1/multi-user.target.wants\n")
		assert.Equal(t, "enabled-runtime", s.Shell(units+"unit g; chmod 755 /etc/systemd/system-generators/g; systemctl daemon-reload; systemctl is-enabled g"))
		s.Apply("g: service.enabled", "g same")
		s.Apply("g: service.disabled", "g same")
	})
	s.Step("links change without a running systemd", func(t *testing.T, s nodetest.Session) {
		s.Shell(units + `unit built; unshare --mount sh -ec 'mount -t tmpfs tmpfs /run
			gosalt call --local service.enable built; gosalt call --local --retcode-passthrough state.single service.masked unwanted'`)
		assert.Equal(t, "enabled\nmasked", s.Shell("systemctl is-enabled built unwanted"))
	})
	s.Step("files that a dead run wrote are loaded before a restart", func(t *testing.T, s nodetest.Session) {
		s.Shell(units + `unit b-x; systemctl enable --now b-x; cd /etc/systemd/system
			restart() { gosalt call --local service.restart b-x; }
			sed 's/^\[Service\]/&\nEnvironment=WORD=override/' /lib/systemd/system/b-x.service >b-x.service; restart
			mkdir b-.service.d; printf '[Service]\nEnvironment=WORD=prefix\n' >b-.service.d/1.conf; restart
			mkdir b-x.service.d; printf '[Service]\nEnvironment=WORD=own\n' >b-x.service.d/2.conf; restart
			rm -r b-x.service.d; restart`)
		assert.Equal(t, "start\nstart override\nstart prefix\nstart own\nstart prefix", s.Shell("cat /run/b-x.events"))
		runs := s.SpyOn("systemctl")
		s.Call("service.restart b-x")
		assert.NotContains(t, runs(), "--no-ask-password --no-pager daemon-reload")
	})
	s.Step("a reload that failed stays due", func(t *testing.T, s nodetest.Session) {
		s.Shell(units + "unit r 'ExecReload=/bin/rm /run/r.ready'; systemctl start r")
		const sls = "/etc/r.conf: {file.managed: [contents: x]}\nr: {service.running: [reload: true, watch: [file: /etc/r.conf]]}"
		s.Apply(sls, "/etc/r.conf changed; r failed")
		s.Shell("touch /run/r.ready")
		s.Apply(sls, "/etc/r.conf same; r changed")
		s.Apply(sls, "/etc/r.conf same; r same")
		assert.Empty(t, s.Shell("find /run/ -maxdepth 1 -name r.ready"))
	})
	s.Step("a preview shows a chain of restarts", func(_ *testing.T, s nodetest.Session) {
		s.Shell(units + "unit c; unit d; systemctl start c d")
		s.Converge("/etc/c.conf: {file.managed: [contents: x]}\nc: {service.running: [watch: [file: /etc/c.conf]]}\nd: {service.running: [watch: [service: c]]}",
			"/etc/c.conf", "c", "d")
	})
	s.Step("an alias stands for its unit", func(t *testing.T, s nodetest.Session) {
		s.Shell(units + "unit real; ln -s /lib/systemd/system/real.service /etc/systemd/system/nick.service; systemctl daemon-reload")
		const sls = "nick: service.enabled\nreal: service.enabled"
		s.Apply(sls, "nick pending; real same", "test=True")
		s.Apply(sls, "nick changed; real same")
		assert.Equal(t, "enabled", s.Shell("systemctl is-enabled real"))
	})
	s.Step("disabling a template disables its instances", func(t *testing.T, s nodetest.Session) {
		s.Shell(units + "unit many@; systemctl enable many@a")
		s.Converge("many@: service.disabled", "many@")
		assert.Equal(t, "disabled", s.Shell("systemctl is-enabled many@a || :"))
	})
	s.Step("a static unit that was linked by hand is disabled", func(_ *testing.T, s nodetest.Session) {
		s.Shell(units + `unit hand '[Install]' WantedBy=; systemctl start hand; systemctl show hand
			ln -s /lib/systemd/system/hand.service /etc/systemd/system/multi-user.target.wants`)
		s.Converge("hand: service.disabled", "hand")
	})
	s.Step("a service that keeps crashing is not dead", func(_ *testing.T, s nodetest.Session) {
		s.Shell(units + `unit crash ExecStart= ExecStart=/bin/false Restart=always RestartSec=1h; systemctl start crash
			while systemctl is-active crash; do sleep 0.05; done`)
		s.Converge("crash: service.dead", "crash")
	})
	s.Step("an init script can be enabled and disabled", func(t *testing.T, s nodetest.Session) {
		if s.Run("test", "-e", "/lib/systemd/system-generators/systemd-sysv-generator").Status != 0 {
			t.Skip("this systemd runs no init scripts")
		}
		s.WriteFile("/etc/init.d/old", "#!/bin/sh\n### BEGIN INIT INFO\n# Provides: old\n# Default-Start: 2 3 4 5\n# Default-Stop: 0 1 6\n### END INIT INFO\n")
		s.Shell("chmod 755 /etc/init.d/old")
		s.Converge("old: {service.running: [enable: true]}", "old")
		s.Converge("old: service.disabled", "old")
	})
	s.Step("one query answers all units", func(t *testing.T, s nodetest.Session) {
		s.Shell("rm -r /var/lib/gosalt") // a run also looks at the services that it no longer manages
		runs := s.SpyOn("systemctl")
		s.Apply("all: {service.running: [names: [a, dbus, ssh], enable: true]}\ncrash: service.dead", "a same; dbus same; ssh same; crash same")
		assert.Len(t, runs(), 1)
		assert.JSONEq(t, `{"b-x": true}`, s.Call("service.status 'b-*'"))
		assert.Contains(t, s.Call("service.get_enabled"), `"b-x"`)
	})
}
