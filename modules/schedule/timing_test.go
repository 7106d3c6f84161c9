package schedule

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTimingsBecomeTimerSettings(t *testing.T) {
	for want, timing := range map[string]Timing{
		"OnActiveSec=90|OnUnitActiveSec=90":                           {Minutes: 1, Seconds: 30},
		"OnActiveSec=300|OnUnitActiveSec=86400|RandomizedDelaySec=20": {Days: 1, Splay: Splay{Start: 10, End: 30}},
		"OnActiveSec=3600|OnUnitActiveSec=3600":                       {Hours: 1, RunOnStart: new(false)},
		"OnCalendar=*-*-* 17:00:00|OnCalendar=Tue *-*-* 03:15:00":     {When: []string{"5:00pm", "Tuesday 3:15 AM"}},
		"OnCalendar=2030-01-31 08:00:00|OnActiveSec=300":              {Once: "2030-01-31T08:00:00", RunOnStart: new(true)},
		"OnCalendar=Sun *-*-* 00:00:00":                               {When: []string{"sun"}},
		"OnCalendar=*-*-* *:0,20,40:00":                               {Cron: "*/20 * * * *"},
		"OnCalendar=Sun,Fri,Sat *-*-* 4:5:00":                         {Cron: "5 4 * * 5-7"},
		"OnCalendar=*-1,2-13 0:0:00|OnCalendar=Fri *-1,2-* 0:0:00":    {Cron: "0 0 13 jan-feb fri"},
		"OnCalendar=Sun,Mon,Wed,Fri *-*-* 4:5:00":                     {Cron: "5 4 * * 1-7/2"},
		"OnCalendar=Tue,Thu,Sat *-*-* 4:5:00":                         {Cron: "5 4 * * 2-7/2"},
		"OnCalendar=Sun *-*-* 4:5:00":                                 {Cron: "5 4 * * */7"},
		"OnCalendar=*-*-* 0:0:00":                                     {Cron: "@daily"},
	} {
		settings, err := timing.settings()
		require.NoError(t, err)
		assert.Equal(t, want+"|AccuracySec=1", strings.Join(settings, "|"))
	}
}

func TestBadTimingsAreRefused(t *testing.T) {
	for cause, timing := range map[string]Timing{
		"needs seconds": {},
		"not both":      {Hours: 1, Cron: "* * * * *"},
		"negative":      {Hours: -1},
		"is no time":    {When: []string{"teatime"}},
		"five fields":   {Cron: "TZ=UTC"},
		"above maximum": {Cron: "61 * * * *"},
	} {
		_, err := timing.settings()
		assert.ErrorContains(t, err, cause)
	}
}

func FuzzCalendar(f *testing.F) {
	f.Add("Monday 5:00pm", "*/5 1-3 * * 7")
	f.Fuzz(func(t *testing.T, when, cron string) {
		lines, _ := Timing{When: []string{when}, Cron: cron}.calendar()
		for _, line := range lines {
			assert.Regexp(t, `\AOnCalendar=[A-Za-z0-9*,: -]+\z`, line)
		}
	})
}
