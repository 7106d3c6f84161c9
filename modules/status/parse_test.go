package status

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

const afterName = " S 1 7 7 0 -1 0 0 0 0 0 150 50 0 0 20 0 1 0 300 0"

func TestParseProcess(t *testing.T) {
	odd := parseProcess(7, "7 (a) R (b)"+afterName, "Uid:\t33\t0\t0\t0\n", "")
	require.NotNil(t, odd)
	assert.Equal(t, "[a) R (b]", odd.shown())
	assert.Equal(t, int64(200), odd.ticks())
	assert.Equal(t, int64(33), odd.status["Uid"])

	long := parseProcess(7, "7 (systemd-journal)"+afterName, "", "/lib/systemd/systemd-journald\x00-v\x00")
	assert.Equal(t, "systemd-journald", long.name)
	assert.Nil(t, parseProcess(7, "7 (cut) S 1", "", ""))
}

func FuzzParse(f *testing.F) {
	f.Add("7 (sleep)" + afterName)
	f.Add("up\nUSER TTY WHAT\nroot     vi\n")
	f.Fuzz(func(_ *testing.T, text string) {
		if p := parseProcess(7, text, text, text); p != nil {
			p.field(startField)
		}
		for _, parse := range []func(string) value.Value{
			cpuInfo, cpuStats, diskStats, loadAverage, memoryInfo, netDevices, parseLogins, virtualMemory, vmStats,
		} {
			parse(text)
		}
	})
}
