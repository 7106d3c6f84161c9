package alternatives

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	debianRecord = "manual\n/usr/bin/awk\nnawk\n/usr/bin/nawk\n\n/usr/bin/gawk\n10\n\n/usr/bin/mawk\n5\n/usr/bin/mawk\n\n"
	redHatRecord = "manual\n/usr/bin/awk\n\n/usr/bin/gawk\n@gnu@10\n/usr/bin/mawk\n5 service\n"
)

func TestChoiceAfterAChange(t *testing.T) {
	for _, record := range []string{debianRecord, redHatRecord} {
		group, err := parseGroup(record)
		require.NoError(t, err)
		group.Current = "/usr/bin/mawk"
		assert.Equal(t, []Choice{{"/usr/bin/gawk", 10}, {"/usr/bin/mawk", 5}}, group.Choices)
		assert.Equal(t, "/usr/bin/mawk", group.Install("/usr/bin/awk", Choice{"/opt/awk", 99}).After.Current)
		assert.Equal(t, "/usr/bin/gawk", group.Auto().After.Current)
		assert.Equal(t, "/usr/bin/gawk", group.Remove("/usr/bin/mawk").After.Current)
	}
}

func TestAChoiceIsInstalledAgainAsItWas(t *testing.T) {
	for _, test := range []struct{ record, path, options string }{
		{debianRecord, "/usr/bin/gawk", ""},
		{debianRecord, "/usr/bin/mawk", "--slave /usr/bin/nawk nawk /usr/bin/mawk"},
		{redHatRecord, "/usr/bin/gawk", "--family gnu"},
		{redHatRecord, "/usr/bin/mawk", "--initscript service"},
	} {
		group, err := parseGroup(test.record)
		require.NoError(t, err)
		words := group.Install("/usr/bin/awk", Choice{test.path, 1}).words
		assert.Equal(t, test.options, strings.Join(words[5:], " "))
	}
}

func FuzzParseGroup(f *testing.F) {
	f.Add(debianRecord)
	f.Fuzz(func(t *testing.T, record string) {
		group, _ := parseGroup(record)
		assert.False(t, group.Has(""))
	})
}
