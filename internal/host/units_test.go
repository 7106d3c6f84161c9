package host

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNamesAreEscapedAsBySystemctl(t *testing.T) {
	for name, want := range map[string]UnitName{
		"ssh": "ssh.service", "demo@c++": `demo@c\x2b\x2b.service`, `demo@c\x2b.timer`: `demo@c\x2b.timer`,
		"demo@a/b é": `demo@a-b\x20\xc3\xa9.service`,
	} {
		assert.Equal(t, want, UnitNamed(name))
	}
	for _, name := range []string{"a*", "demo@[ab]", "/srv", "../x", "", "@a"} {
		assert.False(t, UnitNamed(name).Valid(), name)
	}
}

func TestInstallSections(t *testing.T) {
	settings := installSettings{}
	settings.read("[Unit]\nAlso=no.service\n[Install]\nWantedBy=old.target\n# Alias=no.service\nAlso = %p@%i.socket \\\n b.timer\n")
	settings.read("[Install]\nWantedBy=\nRequiredBy=new.target\n")
	assert.Equal(t, UnitInstall{
		Known: true, Links: []Path{"/etc/systemd/system/new.target.requires/a@x.service"}, Also: []UnitName{"a@x.socket", "b.timer"},
	}, settings.of("a@x.service"))
}

func TestDropInOwners(t *testing.T) {
	assert.Equal(t, []string{"a-b-c@d-e.timer", "a-b-c@.timer", "a-b-.timer", "a-.timer", "timer"}, dropInOwners("a-b-c@d-e.timer"))
}
