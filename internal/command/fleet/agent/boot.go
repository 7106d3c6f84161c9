package agent

import (
	"context"
	"os"
	"os/exec"
	"strings"
)

// thisBoot adds the start of the first process to the kernel's ID, which a container keeps when it restarts.
func thisBoot() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without /proc, no reboot is noticed
	stat, _ := os.ReadFile("/proc/1/stat")
	// The fields after the program's name begin with the third.
	const startTime = 22 - 3
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startTime {
		return string(id)
	}
	return string(id) + fields[startTime]
}

// awaitStart returns once systemd has no more of the boot to do. A degraded system has started too.
func awaitStart(ctx context.Context) {
	_ = exec.CommandContext(ctx, "systemctl", "is-system-running", "--wait").Run()
}
