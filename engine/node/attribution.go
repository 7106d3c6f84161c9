package node

import (
	"errors"
	"io/fs"
	"syscall"
	"time"

	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
)

// attribution is the record of a command, to which the runs of states within it add.
type attribution struct {
	// stamp is nil for a node that no command has claimed.
	stamp   func() journal.Stamp
	command string
	start   time.Time
	// last is the latest real run of states. That is the outermost, if they nest.
	last *journal.Entry
	// previewed says that some run of states was a preview.
	previewed bool
	// keeping is set while a run keeps its changes for undo. Those within it are part of it.
	keeping bool
}

func (n *Node) attribution() *attribution { return minion.Remember[attribution](n.Env) }

// Attribute makes a node on this machine record the command at hand: an apply, which Conclude must end,
// or a Call. stamp is not called before the states have run.
func (n *Node) Attribute(stamp func() journal.Stamp) {
	*n.attribution() = attribution{stamp: stamp, command: journal.Apply, start: time.Now()}
}

// isAttributed reports whether the node is this machine, and a command is changing it.
func (n *Node) isAttributed() bool {
	return n.attribution().stamp != nil && n.Host().RunMode().IsReal()
}

func (a *attribution) sign(run journal.Entry) journal.Entry {
	if a.stamp != nil {
		run.Command = a.command
		run.Stamp = a.stamp()
	}
	return run
}

// Conclude puts the command into the journal and the system log, unless it was a preview. A full disk or a user
// who is not root must not keep a command from working, so it returns no error.
func (n *Node) Conclude(failed bool) {
	record := n.attribution()
	if !n.isAttributed() {
		return
	}
	run := journal.Entry{Start: record.start, Seconds: secondsSince(record.start)}
	if record.last != nil {
		run = *record.last
	}
	run = record.sign(run)
	run.Error = run.Error || failed && run.Failed == 0
	journal.Announce(n.Env.Config.RootDir, run)
	err := n.journal().Log(n.Host(), run)
	if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
		n.Env.Log.Warn("this run is not in the history: " + err.Error())
	}
}

func secondsSince(start time.Time) float64 {
	return time.Since(start).Round(time.Millisecond).Seconds()
}
