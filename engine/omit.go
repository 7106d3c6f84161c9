package engine

import (
	"cmp"
	"slices"

	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/py/pattern"
)

// Omit leaves out the states whose SLS or ID fits one of the globs. To the others they count as unchanged,
// and a reaction of theirs that the run calls for stays owed. Call it once, before the job runs.
func (j *Job) Omit(globs []string) {
	omitted := map[*low.Chunk]bool{}
	for _, glob := range globs {
		found := false
		for _, t := range j.tasks {
			if t.ID == glob || pattern.Glob(glob, t.ID) || pattern.Glob(glob, t.SLS) {
				omitted[t.Chunk] = true
				found = true
			}
		}
		if !found {
			j.program.Warnings = append(j.program.Warnings, j.omitsNothing(glob))
		}
	}
	j.tasks = slices.DeleteFunc(j.tasks, func(t *task) bool { return omitted[t.Chunk] })
	j.program.Listeners = slices.DeleteFunc(j.program.Listeners, func(chunk *low.Chunk) bool { return omitted[chunk] })
	for _, t := range j.tasks {
		t.Loose = append(t.Loose, neededThrough(t.Chunk, omitted)...)
	}
	j.standInFor(omitted)
}

// standInFor aims requisites at copies that have run without a change. The states themselves keep no
// result, which is what lets them owe a reaction.
func (j *Job) standInFor(omitted map[*low.Chunk]bool) {
	standIns := map[*low.Chunk]*low.Chunk{}
	for chunk := range omitted {
		standIn := &low.Chunk{Declaration: chunk.Declaration, Index: len(j.byChunk)}
		j.byChunk = append(j.byChunk, &task{Chunk: standIn, result: &Result{Chunk: standIn}})
		standIns[chunk] = standIn
	}
	for _, t := range j.tasks {
		for i, requisite := range t.Requisites {
			targets := make([]*low.Chunk, len(requisite.Targets))
			for k, target := range requisite.Targets {
				targets[k] = cmp.Or(standIns[target], target)
			}
			t.Requisites[i].Targets = targets
		}
	}
}

func (j *Job) omitsNothing(glob string) *diag.Error {
	fault := diag.Errorf(diag.Pos{}, "--exclude '%s' matches the SLS or ID of no state", glob)
	if j.Holds(glob) {
		return fault.Note("that SLS has no states of its own; name those that it includes, as in '" + glob + ".*'")
	}
	return fault.Suggest(glob, func(yield func(string) bool) {
		for _, t := range j.tasks {
			if !yield(t.SLS) || !yield(t.ID) {
				return
			}
		}
	})
}

// neededThrough returns the states that chunk needs by way of omitted ones, so that their failure still stops it.
func neededThrough(chunk *low.Chunk, omitted map[*low.Chunk]bool) []*low.Chunk {
	var needed []*low.Chunk
	seen := map[*low.Chunk]bool{}
	for queue := []*low.Chunk{chunk}; len(queue) > 0; queue = queue[1:] {
		for _, target := range required(queue[0]) {
			switch {
			case seen[target]:
			case omitted[target]:
				queue = append(queue, target)
			case queue[0] != chunk:
				needed = append(needed, target)
			}
			seen[target] = true
		}
	}
	return needed
}

func required(chunk *low.Chunk) []*low.Chunk {
	var targets []*low.Chunk
	for _, requisite := range chunk.Requisites {
		if requisite.Kind == low.Require || requisite.Kind == low.Watch {
			targets = append(targets, requisite.Targets...)
		}
	}
	return targets
}
