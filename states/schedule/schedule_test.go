package schedule_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestTheTimerRunsTheJob(t *testing.T) {
	m := familytest.Boot(t)
	m.Converge(`"50% $of/it@once": {schedule.present: [function: cmd.run, job_args: ['echo s3cret >>/srv/ran'], seconds: 1]}`)
	m.Prints("timeout 60 sh -c 'until [ $(cat /srv/ran | wc -l) -ge 2 ]; do sleep 0.2; done' 2>/dev/null; head -n 1 /srv/ran", "s3cret")
	m.Prints("grep -rl s3cret /etc/systemd/system | wc -l", "0")
	m.Converge(`"50% $of/it@once": schedule.absent`)
	m.Prints("ls /etc/systemd/system /etc/systemd/system/timers.target.wants | grep -c gosalt-schedule || true", "0")
}
