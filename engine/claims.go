package engine

import (
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/states"
)

// Claims returns what the job's states keep in place, as of its latest run.
func (j *Job) Claims() []journal.Claim {
	var claims []journal.Claim
	for _, t := range j.tasks {
		inPlace := t.result != nil && t.result.Status != Failed && !t.result.Guarded && !t.result.Skipped
		for _, thing := range states.Owned(t.state) {
			claims = append(claims, journal.Claim{Thing: thing, SLS: t.SLS, InPlace: inPlace})
		}
	}
	return claims
}

// Holds reports whether an SLS was read for the job.
func (j *Job) Holds(sls string) bool { return j.program.Holds(sls) }

// LooksAfter reports whether any state removes the thing or is about it. For the host's own kinds it is enough to
// have its name, as a service.dead has. A record's name, such as ssl, says too little.
func (j *Job) LooksAfter(thing host.Thing) bool {
	if slices.ContainsFunc(j.removers, func(remover states.Remover) bool { return remover.Removes(thing) }) {
		return true
	}
	if !thing.IsRecord() {
		return j.program.Mentions(thing.Name)
	}
	return slices.ContainsFunc(j.tasks, func(t *task) bool { return isAbout(t.state, thing) })
}

func isAbout(state states.State, record host.Thing) bool {
	if keeper, ok := state.(states.Keeper); ok {
		own, _ := keeper.Goal().Thing()
		return own == record
	}
	if minder, ok := state.(states.Minder); ok && minder.Minds(record) {
		return true
	}
	return slices.Contains(states.Owned(state), record)
}
