package engine

import (
	"context"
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
		merger, canMerge := t.state.(states.Merger)
		merges := canMerge && merger.Merges()
		for _, thing := range states.Owned(t.state) {
			created := inPlace && (j.absent[thing] || t.result.Unknown)
			claims = append(claims, journal.Claim{Thing: thing, SLS: t.SLS, State: undoIndex(t.Chunk), InPlace: inPlace, Created: created, Merges: merges})
		}
	}
	return claims
}

// noteAbsent comes before a change. One transaction may bring the packages of many states, so those are all noted at once.
func (r *run) noteAbsent(ctx context.Context, state states.State, env *states.Env) {
	if r.Seek == nil {
		return
	}
	for _, thing := range states.Owned(state) {
		if _, known := r.absent[thing]; known {
			continue
		}
		r.absent[thing] = r.lacks(ctx, env, state, thing)
		if thing.Kind != host.PackageThing {
			continue
		}
		for _, claim := range r.Claims() {
			if claim.Kind == host.PackageThing {
				r.absent[claim.Thing] = r.lacks(ctx, env, nil, claim.Thing)
			}
		}
	}
}

// lacks is false when in doubt, since what gosalt has created may be pruned.
func (r *run) lacks(ctx context.Context, env *states.Env, owner states.State, thing host.Thing) bool {
	var there bool
	var err error
	keeper, isKeeper := owner.(states.Keeper)
	seeker, isSeeker := owner.(states.Seeker)
	switch {
	case !thing.IsRecord():
		there, err = host.Has(ctx, env.View(), thing)
	case isKeeper:
		there, err = keeper.Goal().Has(ctx, env.Env, thing.Name)
	case env.View().RunMode().IsOffline():
		return true
	case isSeeker:
		there, err = seeker.Seek(ctx, env.Env, thing)
	default:
		there, err = r.Seek(ctx, thing)
	}
	return !there && (err == nil || env.View().RunMode().IsOffline())
}

// Enclosing returns the folders that hold something which a state keeps in place. They are not left behind.
func (j *Job) Enclosing() map[host.Thing]bool {
	folders := map[host.Thing]bool{}
	for _, claim := range j.Claims() {
		if claim.Kind != host.FileThing {
			continue
		}
		for path := host.Path(claim.Name); path != path.Dir(); path = path.Dir() {
			folders[host.Thing{Kind: host.FileThing, Name: string(path.Dir())}] = true
		}
	}
	return folders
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
