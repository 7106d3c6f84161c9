package cron

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/modules/kit/sysconf"
)

func crontabOf(text string) Crontab { return Crontab{Table: sysconf.Parse(text, parseEntry)} }

func TestSettingAJobTwiceChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(texts ...string) string { return rapid.SampledFrom(texts).Draw(t, "text") }
		tab := crontabOf(pick("", "own line", marker+"\nA = b c\n# note\n\n1  2 * * *\tone\n"))
		for range 4 {
			job := Job{
				Schedule: Schedule{Minute: pick("", "5", "random", "9:30"), DayWeek: pick("", "MON")},
				Special:  pick("", "@daily"), Command: pick("one", "A=b  two"), Identifier: pick("", "one", "an id"),
				Comment: new(pick("", "note", "two\n\n # lines\n")), Disabled: rapid.Bool().Draw(t, "disabled"),
			}
			_, err := tab.SetJob(job)
			require.NoError(t, err)
			outcome, err := crontabOf(tab.String()).SetJob(job)
			require.NoError(t, err)
			require.Equal(t, Present, outcome, tab.String())
		}
	})
}

func FuzzAddingKeepsOtherLines(f *testing.F) {
	f.Add("A=b\n" + marker + "\n# c SALT_CRON_IDENTIFIER:x\n#DISABLED#@daily y\n")
	f.Fuzz(func(t *testing.T, text string) {
		tab := crontabOf(text)
		before := tab.Lines
		outcome, err := tab.SetJob(Job{Command: "job", Identifier: "id"})
		require.NoError(t, err)
		if outcome == New {
			assert.Subset(t, tab.Lines, before)
		}
		assert.Equal(t, Removed, tab.RemoveJob(Job{Command: "job", Identifier: "id"}))
	})
}

func TestNothingMovesPastAnotherToolsVariables(t *testing.T) {
	const theirs = "SHELL=/usr/bin/jail\n9 * * * * task\n"
	tab := crontabOf(marker + "\nA=1\nB=1\n# " + identifierTag + ":nightly\n5 * * * * backup\n" + theirs)
	for _, edit := range []func() (Outcome, error){
		func() (Outcome, error) {
			return tab.SetJob(Job{Special: "@daily", Command: "backup", Identifier: "nightly"})
		},
		func() (Outcome, error) { return tab.SetJob(Job{Special: "@reboot", Command: "new"}) },
		func() (Outcome, error) { return tab.SetVariable("A", "2") },
		func() (Outcome, error) { return tab.SetVariable("SHELL", "/bin/bash") },
	} {
		_, err := edit()
		require.NoError(t, err)
	}
	ours := marker + "\nA=2\nB=1\nSHELL=/bin/bash\n# " + identifierTag + ":nightly\n@daily backup\n@reboot new\n"
	assert.Equal(t, ours+theirs, tab.String())
}
