package firewalld_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestUndo(t *testing.T) {
	m := familytest.BootFor(t, "testdata/zones.txtar")
	m.Shell("firewall-cmd --reload")
	m.Undoes(`
app: {firewalld.service: [ports: [81/tcp]]}
lab: {firewalld.present: [ports: [80/tcp], services: [app]]}
public: {firewalld.present: [ports: [82/tcp]]}`, "firewall-cmd --list-all-zones; firewall-cmd --get-services")
}
