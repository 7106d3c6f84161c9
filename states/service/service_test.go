package service_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestUndoOfAMaskThatCameAndWent(t *testing.T) {
	m := familytest.Boot(t)
	m.WriteFile("/lib/systemd/system/one.service", "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n")
	m.Shell("cp /lib/systemd/system/one.service /lib/systemd/system/two.service")
	const look = "find /etc/systemd/system -name 'one.*' -o -name 'two.*'"
	m.Undoes("one: service.masked\ntwo: service.enabled\nback: {service.unmasked: [name: one]}", look)
	m.Shell("systemctl mask one")
	m.Undoes("one: service.unmasked\ntwo: service.enabled\nback: {service.masked: [name: one]}", look)
}

func TestUndoAsksAServiceItsGuards(t *testing.T) {
	m := familytest.Boot(t)
	m.WriteFile("/lib/systemd/system/one.service", "[Service]\nExecStart=/bin/sleep 999\n")
	m.Shell("systemctl daemon-reload; systemctl start one")
	const site = `
/srv/conf: {file.managed: [contents: x]}
one: {service.running: [watch: [/srv/conf], unless: test -e /srv/maintenance]}`
	m.Applies(site)
	m.Shell("systemctl stop one; gosalt undo; systemctl is-active one")
	m.Applies(site)
	m.Shell("touch /srv/maintenance; systemctl stop one; gosalt undo; ! systemctl is-active one")
}
