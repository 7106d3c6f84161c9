package engine

import (
	"slices"

	"gosalt/engine/low"
)

// Needs returns the states that may have blocked this one. Those whose failure alone does that come first.
func (r *Result) Needs() []*low.Chunk {
	if !r.Blocked {
		return nil
	}
	needs := slices.Clone(r.Chunk.Loose)
	for _, kinds := range [][]low.Kind{
		{low.Require, low.Watch, low.Onchanges},
		{low.Prerequired, low.Prereq},
		{low.RequireAny, low.WatchAny, low.OnchangesAny},
	} {
		for _, requisite := range r.Chunk.Requisites {
			if slices.Contains(kinds, requisite.Kind) {
				needs = append(needs, requisite.Targets...)
			}
		}
	}
	return needs
}
