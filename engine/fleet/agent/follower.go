package agent

import (
	"context"
	"sync"
	"time"

	"gosalt/engine"
	"gosalt/engine/fleet/wire"
)

const (
	// lastState is how long the state at hand may go on after a stop.
	lastState = 10 * time.Minute
	// The changes that are reported, of one state and of all, stay well within what a controller takes.
	maxChanges    = 4 << 20
	maxAllChanges = 24 << 20
)

// follower implements engine.Observer. It reports each state, and stops a run between two of them, since
// a package manager or a migration that is cut short leaves the node broken.
type follower struct {
	link   *wire.Link[wire.FromNode, wire.ToNode]
	cancel context.CancelFunc
	room   int
	// quiet leaves the results out, for a function whose answer holds them.
	quiet bool

	mutex            sync.Mutex
	inState, stopped bool
}

func (f *follower) stop(how wire.Stop) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.stopped = true; how == wire.AtOnce || !f.inState {
		f.cancel()
	} else {
		time.AfterFunc(lastState, f.cancel)
	}
}

func (f *follower) setInState(inState bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.inState = inState; f.stopped {
		f.cancel()
	}
}

func (f *follower) Starting(state string, total int) {
	f.setInState(true)
	f.post(wire.FromNode{Starting: &wire.Progress{State: state[:min(len(state), 200)], Total: total}})
}

func (f *follower) Finished(result *engine.Result) {
	f.setInState(false)
	if !f.quiet {
		state := wire.StateOf(result, min(f.room, maxChanges))
		f.room -= len(state.Changes)
		f.post(wire.FromNode{Finished: state})
	}
}

func (f *follower) post(message wire.FromNode) {
	if f.link.Post(message) != nil {
		f.stop(wire.AfterState)
	}
}
