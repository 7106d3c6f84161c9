package mount

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDiffering(t *testing.T) {
	current := parseMount("1 2 0:3 / /a rw,nosuid,relatime shared:1 - tmpfs tmpfs rw,size=1024k,vers=4.2")
	for _, c := range []struct{ wanted, former, differing string }{
		{"defaults,rw,exec,nofail,x-systemd.automount", "", ""},
		{"size=1M,mode=0700,nfsvers=4", "", ""},
		{"size=1048000", "", ""},
		{"size=2m,nodev", "", "nodev,size=2m"},
		{"suid,ro", "", "ro,suid"},
		{"defaults", "nosuid,noexec", "nosuid"},
	} {
		wanted := Entry{Type: "tmpfs", Options: splitOptions(c.wanted)}
		assert.Equal(t, c.differing, strings.Join(Comparison{}.Differing(nil, &current, wanted, splitOptions(c.former)), ","), c.wanted)
	}
}

func FuzzEntryIsReadBack(f *testing.F) {
	f.Add(`/dev/a /my\040files/ ext4 context="a,b",ro 0 2`)
	f.Fuzz(func(t *testing.T, line string) {
		assert.NotPanics(t, func() { parseMount(line); parseArea(line) })
		if e := parseEntry(line); e.Check() == nil && !strings.Contains(line, `\134`) {
			again := parseEntry(e.line())
			assert.True(t, e.sameIn(allFields())(&again), e.line())
		}
	})
}
