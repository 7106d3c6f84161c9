package agent

import (
	"context"
	"sync"
	"time"

	"gosalt/engine"
	"gosalt/internal/command/fleet/wire"
)

const (
	// lastState is how long the state at hand may go on after a stop.
	lastState = 10 * time.Minute
	// The changes that are reported, of one state and of all, stay well within what a controller takes.
	maxChanges    = 4 << 20
	maxAllChanges = 24 << 20
)

// follower reports each state, and stops a run between two of them, since
// a package manager or a migration that is cut short leaves the node broken.
type follower struct {
	link   *wire.Link[wire.FromNode, wire.ToNode]
	halt   func()
	cancel context.CancelFunc
	room   int
	// quiet leaves the results out, for a function whose answer holds them.
	quiet bool
	// failed has the indexes of the states that have.
	failed map[int]bool

	mutex sync.Mutex
	// atWork counts the states, of which parallel ones overlap, or the one-off function.
	atWork  int
	stopped bool
}

func (f *follower) stop(how wire.Stop) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.halt()
	f.stopped = true
	if how == wire.AtOnce || f.atWork == 0 {
		f.cancel()
	} else {
		time.AfterFunc(lastState, f.cancel)
	}
}

// count notes that work has begun, with 1, or ended, with -1.
func (f *follower) count(change int) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.atWork += change
	if f.stopped && f.atWork == 0 {
		f.cancel()
	}
}

func (f *follower) Starting(state string, total int) {
	f.count(1)
	f.post(wire.FromNode{Starting: &wire.Progress{State: state[:min(len(state), 200)], Total: total}})
}

func (f *follower) Finished(result *engine.Result) {
	f.count(-1)
	if !f.quiet {
		state := wire.StateOf(result, min(f.room, maxChanges))
		f.room -= len(state.Changes)
		f.failed[state.Index] = result.Status == engine.Failed
		for _, need := range result.Needs() {
			if f.failed[need.Index] {
				state.Causes = []int{need.Index}
				break
			}
		}
		f.post(wire.FromNode{Finished: state})
	}
}

func (f *follower) post(message wire.FromNode) {
	if f.link.Post(message) != nil {
		f.stop(wire.AfterState)
	}
}
