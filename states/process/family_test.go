package process_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestAbsentOnANode(t *testing.T) {
	node := familytest.Boot(t)
	node.Shell(`systemd-run --unit slow -p Type=exec sh -c 'trap "sleep 0.5; exit" TERM; while :; do sleep 0.1; done' stray
		systemd-run --unit other -p Type=exec sleep 7777`)
	node.Converge("done stray: process.absent")
	node.Unchanged("sleep 7777: {process.absent: [user: nobody]}")
	// The pattern is in the command lines of gosalt, sudo and this shell too.
	node.Prints(`sudo gosalt call --local --out=json ps.pkill 'sleep 7777' full=True | grep -c '^ *[0-9]'; echo alive`, "1\nalive")
}
