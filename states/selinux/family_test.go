package selinux_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestUndo(t *testing.T) {
	m := familytest.BootFor(t, "testdata/policy.txtar")
	// semanage's export of these cannot be imported.
	m.Shell(`semanage import <<END
fcontext -a -t web_t /srv/old
fcontext -a -t '<<none>>' /srv/bare
fcontext -a -t '<<none>>' /srv/other
fcontext -m -t web_t '/etc(/.*)?'
port -m -t web_port_t -p tcp 22
END`)
	m.Undoes(`
/srv/old: {selinux.fcontext_policy_absent: [sel_type: web_t]}
/srv/new: {selinux.fcontext_policy_present: [sel_type: web_t]}
/srv/bare: {selinux.fcontext_policy_present: [sel_type: web_t]}
web_connect: {selinux.boolean: [value: true, persist: true]}
tcp/22: selinux.port_policy_absent
tcp/81: {selinux.port_policy_present: [sel_type: web_port_t]}`, "semanage fcontext -l | sort; semanage port -l; semanage boolean -l")
}
