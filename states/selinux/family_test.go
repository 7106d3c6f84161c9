package selinux_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestUndo(t *testing.T) {
	m := familytest.BootFor(t, "testdata/policy.txtar")
	m.Applies("/srv/old: {selinux.fcontext_policy_present: [sel_type: web_t]}")
	m.Undoes(`
/srv/old: {selinux.fcontext_policy_absent: [sel_type: web_t]}
/srv/new: {selinux.fcontext_policy_present: [sel_type: web_t]}
tcp/81: {selinux.port_policy_present: [sel_type: web_port_t]}`, "semanage fcontext -l; semanage port -l")
}
