package roster

import (
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

func read(settings, file string) (Roster, error) {
	from := Sources{Fs: afero.NewMemMapFs(), Base: "/etc/salt"}
	var err error
	if from.Settings, err = config.ParseMapping(&diag.Source{Name: "master", Text: settings}); err != nil {
		return nil, err
	}
	if from.File, err = config.ParseMapping(&diag.Source{Name: "roster", Text: file}); err != nil {
		return nil, err
	}
	return Read(from)
}

func TestAnEntryGoesBeforeTheDefaults(t *testing.T) {
	nodes, err := read("ssh_user: first\nssh_port: 22\nroster_defaults: {user: second, sudo: true}", "a: {port: 2222}\nb: {user: own, sudo: false}")
	require.NoError(t, err)
	assert.Equal(t, `{'host': '', 'user': 'second', 'port': 2222, 'sudo': True, 'cache': ''}`, value.Repr(nodes["a"].SSH))
	assert.Equal(t, `{'host': '', 'user': 'own', 'port': 22, 'sudo': False, 'cache': '/var/tmp/.gosalt-own'}`, value.Repr(nodes["b"].SSH))
}

func TestAFaultStaysWithItsNode(t *testing.T) {
	nodes, err := read("", "fine: {rack: 7}\nport: {port: ssh}\nuser: {sudo_user: app}\nslip: {usre: ada}")
	require.NoError(t, err)
	assert.NoError(t, nodes["fine"].Fault)
	assert.ErrorContains(t, nodes["port"].Fault, "roster:2")
	assert.ErrorContains(t, nodes["user"].Fault, "sudo_user other than root")
	assert.ErrorContains(t, nodes["slip"].Fault, "unknown key usre")
}

func FuzzRead(f *testing.F) {
	f.Add("roster_defaults: {priv: ~/key}", `a: {host: h, ssh_options: ['ProxyCommand="x y"'], grains: {a: b}}`)
	f.Fuzz(func(_ *testing.T, settings, file string) { _, _ = read(settings, file) })
}
