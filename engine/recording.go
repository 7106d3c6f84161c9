package engine

import (
	"context"

	"gosalt/engine/low"
	"gosalt/internal/host"
	"gosalt/internal/undo"
	"gosalt/states"
)

// record moves one attempt at a state onto a host that keeps what undo needs. It may return nil.
func (r *run) record(t *task, env *states.Env, result *Result) *undo.Recording {
	if r.Recorder == nil {
		return nil
	}
	recording := r.Recorder.For(r.host, undoState(t.Chunk))
	if result.reacting && (result.watching || reactionOfState(t.state) == states.Runs) {
		triggers := make([]int, len(result.causes))
		for i, cause := range result.causes {
			triggers[i] = undoIndex(cause)
		}
		recording.Reacts(triggers, &result.guards)
	}
	env.Env = env.Through(host.Scoped(recording, t.Umask, t.Runas))
	return recording
}

func undoIndex(chunk *low.Chunk) int { return chunk.Index + 1 }

func undoState(chunk *low.Chunk) undo.State {
	state := undo.State{Index: undoIndex(chunk), ID: chunk.ID, Function: chunk.FullFunction()}
	if chunk.Pos.Known() {
		state.File = chunk.Pos.Source.Name
		state.Line = int(chunk.Pos.Line)
	}
	return state
}

func reactionOfState(state states.State) states.Reaction {
	if reactor, ok := state.(states.Reactor); ok {
		return reactor.Reaction()
	}
	return ""
}

// expectRestarts tells undo which services watch t. A later run may make their restart, if this one is killed.
// One with guards tells undo itself, once they have let it react.
func (r *run) expectRestarts(ctx context.Context, t *task, recording *undo.Recording) {
	for _, edge := range t.Dependants {
		watcher := r.task(edge.Chunk)
		if edge.Kind != low.Watch && edge.Kind != low.WatchAny && edge.Kind != low.Listen || watcher.Guarded() {
			continue
		}
		action := host.Restart
		if reactionOfState(watcher.state) == states.Reloads {
			action = host.Reload
		}
		for _, thing := range states.Owned(watcher.state) {
			if thing.Kind == host.ServiceThing && watcher.watches() {
				recording.Expect(ctx, undoState(edge.Chunk), host.UnitNamed(thing.Name), action)
			}
		}
	}
}
