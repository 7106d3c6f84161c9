package linux

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
)

// orphanPatience is how long a run waits for a command that a killed run has left.
const orphanPatience = time.Minute

// The marks of the lock file's records of a command, before its process ID and start time.
const (
	commandBegun = "+"
	commandEnded = "-"
)

// identityOf returns "PID START" of a living process, which a later one with the same ID does not share, or "".
func identityOf(pid string) string {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	// The fields follow the name, which may hold anything. The state is the first, and the start time the 20th.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 20 || fields[0] == "Z" {
		return ""
	}
	return pid + " " + fields[19]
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
	deadline := time.Now().Add(orphanPatience)
	for identity := range running {
		pid, _, _ := strings.Cut(identity, " ")
		for identityOf(pid) == identity {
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
