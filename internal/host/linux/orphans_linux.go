package linux

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// orphanPatience is how long a run waits for a command that a killed run has left.
const orphanPatience = time.Minute

// The marks of the lock file's records of a command, before its process ID and start time.
const (
	commandBegun = "+"
	commandEnded = "-"
)

// commandStarting comes before the time and the control group of a command that has no process ID yet.
const commandStarting = "?"

// statusOf returns the fields of a living process that follow its name, which may hold anything.
func statusOf(pid string) []string {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startField || fields[0] == "Z" {
		return nil
	}
	return fields
}

const (
	parentField  = 1
	sessionField = 3
	startField   = 19
)

// identityOf returns "PID START" of a living process, which a later one with the same ID does not share, or "".
func identityOf(pid string) string {
	if fields := statusOf(pid); fields != nil {
		return pid + " " + fields[startField]
	}
	return ""
}

func groupOf(pid string) string {
	groups, _ := os.ReadFile("/proc/" + pid + "/cgroup") // without any, all processes are alike
	return string(groups)
}

// ticksPerSecond is the unit of start times on every architecture.
const ticksPerSecond = 100

// noteStarting covers the moment between a command's start and noteCommand.
func (f *files) noteStarting() {
	var now unix.Timespec
	if lock := f.lock.Load(); lock != nil && unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) == nil {
		_, _ = fmt.Fprintf(lock, "%s%d %s\x00", commandStarting, now.Nano()/(1e9/ticksPerSecond), groupOf("self"))
	}
}

// startedAt finds the command of such a note: it leads a session, has lost its parent, and began within a second.
func startedAt(note string) (identities []string) {
	ticks, group, _ := strings.Cut(note, " ")
	noted, _ := strconv.Atoi(ticks)
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		pid := process.Name()
		fields := statusOf(pid)
		if fields == nil || fields[sessionField] != pid || groupOf(pid) != group {
			continue
		}
		start, _ := strconv.Atoi(fields[startField])
		isOrphan := fields[parentField] == "1" || groupOf(fields[parentField]) != group
		if isOrphan && start >= noted && start <= noted+ticksPerSecond {
			identities = append(identities, identityOf(pid))
		}
	}
	return identities
}

// noteCommand tells the next run which command to wait for, if this one is killed before ended is called.
func (f *files) noteCommand(pid int) (ended func()) {
	lock := f.lock.Load()
	if lock == nil {
		return func() {}
	}
	identity := identityOf(fmt.Sprint(pid))
	_, _ = lock.WriteString(commandBegun + identity + "\x00")
	return func() { _, _ = lock.WriteString(commandEnded + identity + "\x00") }
}

// awaitOrphans waits for the commands that the records of a killed run show as begun and not ended.
func awaitOrphans(ctx context.Context, records []string) error {
	running := map[string]bool{}
	for _, record := range records {
		if identity, ok := strings.CutPrefix(record, commandBegun); ok && identity != "" {
			running[identity] = true
		} else if identity, ok := strings.CutPrefix(record, commandEnded); ok {
			delete(running, identity)
		}
	}
	// The last record ends with a zero byte too.
	if note, isLast := strings.CutPrefix(records[max(len(records)-2, 0)], commandStarting); isLast {
		for _, identity := range startedAt(note) {
			running[identity] = true
		}
	}
	deadline := time.Now().Add(orphanPatience)
	for identity := range running {
		pid, _, _ := strings.Cut(identity, " ")
		for identity != "" && identityOf(pid) == identity {
			if time.Now().After(deadline) {
				return fmt.Errorf("%w: process %s, a command of a run that was killed, is still at work; wait for it, or end it", ErrLocked, pid)
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
	return nil
}
