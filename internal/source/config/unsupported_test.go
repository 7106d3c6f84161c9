package config

import (
	"testing"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
)

func open(t *testing.T, files map[string]string) error {
	fsys := afero.NewMemMapFs()
	for name, text := range files {
		require.NoError(t, afero.WriteFile(fsys, "/salt/"+name, []byte(text), 0o644))
	}
	settings, err := ReadMinion(fsys, "/salt")
	require.NoError(t, err)
	_, err = New(settings, "/salt")
	return err
}

func TestSettingsThatWouldChangeResultsAreRefused(t *testing.T) {
	for settings, says := range map[string]string{
		"id: a\nmaster: [one, two]":                 "/salt/minion:2: a master is",
		"master: one\nfile_client: remote":          "/salt/minion:2: a master is",
		"fileserver_backend: [roots, s3fs]":         "s3fs in the setting fileserver_backend",
		"fileserver_backend: hg":                    "hg in the setting fileserver_backend",
		"module_executors: [splay, direct_call]":    "splay in the setting module_executors",
		"minion_id_lowercase: true":                 "set id",
		"minion_id_caching: false":                  "set id",
		"id: a\nappend_domain: example.org":         "set id to the full name",
		"fileserver_followsymlinks: false":          "unless it is true",
		"pillar: {a: 1}":                            "pillar file",
		"file_client: local\nreturn: mysql":         "the setting return",
		"grains: {token: 'sdb://vault/app?secret'}": "an sdb:// value in the setting grains",
	} {
		err := open(t, map[string]string{"minion": settings})
		assert.ErrorIs(t, err, args.ErrUnsupported, settings)
		assert.ErrorContains(t, err, says, settings)
	}
}

func TestHarmlessSettingsAreAccepted(t *testing.T) {
	for _, settings := range []string{
		"", "master: one\nfile_client: local", "fileserver_backend: roots", "gitfs_remotes: [unused]",
		"id: a.example.org\nappend_domain: example.org\nminion_id_lowercase: true\nminion_id_caching: false",
		"fileserver_followsymlinks: true\nproviders: {}", "schedule: {job: {function: state.apply}}",
	} {
		assert.NoError(t, open(t, map[string]string{"minion": settings}), settings)
	}
}

func TestTheDefaultMasterIsKnownByItsKey(t *testing.T) {
	files := map[string]string{"pki/minion/minion_master.pub": "key"}
	assert.ErrorContains(t, open(t, files), "with master: salt")
	files["minion.d/local.conf"] = "file_client: local"
	assert.NoError(t, open(t, files))
}
