package familytest

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
)

type outcome struct {
	Result  *bool
	Comment string
	Changes map[string]json.RawMessage
}

// Machine is a test node, for what no replay can show, such as the kernel's own behaviour.
type Machine struct {
	*nodetest.Node
	t *testing.T
}

// Boot starts a node with Debian packages installed.
func Boot(t *testing.T, packages ...string) Machine {
	node := nodetest.Boot(t, packages...)
	(&scenario{packages: packages, setup: "touch /etc/fstab"}).prepare(node)
	return Machine{node, t}
}

// apply runs the states of an SLS.
func (m Machine) apply(sls string, words ...string) map[string]outcome {
	m.WriteFile("/srv/salt/main.sls", sls)
	result := m.Run(append([]string{"gosalt", "call", "--local", "--out=json", "state.apply", "main"}, words...)...)
	var printed struct{ Local map[string]outcome }
	require.NoError(m.t, json.Unmarshal([]byte(result.Stdout), &printed), result.Stdout+result.Stderr)
	require.NotEmpty(m.t, printed.Local)
	return printed.Local
}

// Converge checks that each state is foretold to change, changes, and then has nothing to do.
func (m Machine) Converge(sls string) {
	m.t.Helper()
	const fingerprint = `find /etc /mnt /var/spool /usr/lib/locale -printf '%p %T@\n' | sort | cat - /proc/mounts | sha256sum`
	before := m.Shell(fingerprint)
	for id, state := range m.apply(sls, "test=True") {
		assert.Nil(m.t, state.Result, "preview of %s: %s", id, state.Comment)
	}
	assert.Equal(m.t, before, m.Shell(fingerprint), "the preview changed the node")
	for id, state := range m.apply(sls) {
		assert.Equal(m.t, new(true), state.Result, "%s: %s", id, state.Comment)
		assert.NotEmpty(m.t, state.Changes, id)
	}
	m.Unchanged(sls)
}

// Unchanged checks that each state has nothing to do.
func (m Machine) Unchanged(sls string) {
	m.t.Helper()
	for id, state := range m.apply(sls) {
		assert.Equal(m.t, new(true), state.Result, "%s: %s", id, state.Comment)
		assert.Empty(m.t, state.Changes, "%s: %s", id, state.Comment)
	}
}

// Fails checks that each state fails, and says why.
func (m Machine) Fails(sls, cause string) {
	m.t.Helper()
	for id, state := range m.apply(sls) {
		assert.Equal(m.t, new(false), state.Result, id)
		assert.Contains(m.t, state.Comment, cause)
	}
}

// Prints checks the output of a script.
func (m Machine) Prints(script, wanted string) {
	m.t.Helper()
	assert.Equal(m.t, wanted, m.Shell(script), script)
}

// Undoes applies an SLS, and checks that gosalt undo makes a script print again what it did before.
func (m Machine) Undoes(sls, look string) {
	m.t.Helper()
	before := m.Shell(look)
	m.Applies(sls)
	require.NotEqual(m.t, before, m.Shell(look), sls)
	report := m.Shell("gosalt undo")
	assert.NotContains(m.t, report, "annot be taken back")
	assert.Equal(m.t, before, m.Shell(look), "%s\n%s", sls, report)
}

// Applies runs states that must succeed.
func (m Machine) Applies(sls string) {
	m.t.Helper()
	for id, state := range m.apply(sls) {
		require.Equal(m.t, new(true), state.Result, "%s: %s", id, state.Comment)
	}
}

// BootFor starts a node with the packages and the set-up of a scenario.
func BootFor(t *testing.T, file string) Machine {
	s := readScenario(t, file)
	node := nodetest.Boot(t, s.packages...)
	s.prepare(node)
	return Machine{node, t}
}
