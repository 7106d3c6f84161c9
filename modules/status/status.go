// Package status is Salt's modules status and ps: what the kernel tells of the machine and its processes.
package status

import (
	"context"

	"github.com/itchyny/timefmt-go"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/clock"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	facts := modules.Telling(modules.Facts, []modules.Definition{
		fromFile("status.cpuinfo", "Describes the last processor.", "/proc/cpuinfo", cpuInfo),
		fromFile("status.cpustats", "Returns the kernel's counters of time and interrupts.", "/proc/stat", cpuStats),
		fromFile("status.diskstats", "Returns each block device's counters.", "/proc/diskstats", diskStats),
		fromFile("status.loadavg", "Returns the load over 1, 5 and 15 minutes.", "/proc/loadavg", loadAverage),
		fromFile("status.meminfo", "Returns the figures of /proc/meminfo, as text.", "/proc/meminfo", memoryInfo),
		fromFile("status.netdev", "Returns each network interface's counters.", "/proc/net/dev", netDevices),
		fromFile("status.version", "Describes the running kernel's build.", "/proc/version", trimmed),
		fromFile("status.vmstats", "Returns the counters of virtual memory.", "/proc/vmstat", vmStats),
		modules.Define[spaceCall]("status.diskusage", "Returns the size and free space of file systems, in bytes."),
		modules.Define[usableCPUsCall]("status.nproc", "Returns the number of processors that gosalt may use."),
		modules.Define[pidCall]("status.pid", "Returns the numbers of the processes that match, a line each."),
		modules.Define[procsCall]("status.procs", "Maps each process to its user and command line."),
		modules.Define[uptimeCall]("status.uptime", "Tells since when the machine has been running."),
		modules.Define[loginsCall]("status.w", "Describes who is logged in."),

		modules.Define[bootTimeCall]("ps.boot_time", "Returns when the machine started, in seconds since 1970."),
		modules.Define[usageCall]("ps.disk_usage", "Returns the total, used and free bytes of a file system."),
		modules.Define[pidsCall]("ps.get_pid_list", "Lists the numbers of all processes."),
		fromFile("ps.num_cpus", "Returns the number of processors.", "/proc/cpuinfo", cpuCount),
		modules.Define[pgrepCall]("ps.pgrep", "Lists the processes that match, or returns None."),
		modules.Define[infoCall]("ps.proc_info", "Describes a process."),
		modules.Define[psauxCall]("ps.psaux", "Returns the pattern, the lines of ps aux that match, and their count."),
		modules.Define[swapCall]("ps.swap_memory", "Describes the use of swap space, in bytes."),
		modules.Define[topCall]("ps.top", "Describes the processes that use the most processor time."),
		fromFile("ps.total_physical_memory", "Returns the size of memory, in bytes.", "/proc/meminfo", totalMemory),
		fromFile("ps.virtual_memory", "Describes the use of memory, in bytes.", "/proc/meminfo", virtualMemory),
	})
	return append(facts,
		modules.Define[killCall]("ps.kill_pid", "Signals a process, and reports whether there was one."),
		modules.Define[pkillCall]("ps.pkill", "Signals the processes that match and lists them, or returns None."),
		modules.Define[Time]("status.time", "Returns the local time as text."),
	)
}

type Time struct {
	Format string `salt:"format" default:"%A, %d. %B %Y %I:%M%p" doc:"The layout, as strftime takes it."`
}

func (t *Time) Call(ctx context.Context, _ *minion.Env, _ host.Host) (value.Value, error) {
	return value.Str(timefmt.Format(clock.Now(ctx), t.Format)), nil
}
