package journal

import (
	"cmp"
	"maps"
	"slices"

	"gosalt/internal/host"
)

// maxLeft bounds the things that are remembered as left behind. Past it, the oldest are dropped.
const maxLeft = 10_000

// Thing is something that a state keeps in place.
type Thing struct {
	// Kind is "file", "package" or "service".
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Claim is a Thing that a state of this run declares.
type Claim struct {
	Thing
	SLS string
	// InPlace is false if the state failed or did not run.
	InPlace bool
}

// Survey is what a run knows about ownership.
type Survey struct {
	Claims []Claim
	// Covers reports whether the run held all states of an SLS, or shows that it is no longer used.
	Covers func(sls string) bool
	// Remaining returns those of the things that are still on the node with no state looking after them.
	Remaining func([]Thing) []Thing
}

type managed struct {
	BySLS map[string][]Thing `json:"by_sls"`
	Left  []Thing            `json:"left,omitempty"`
}

// UpdateManaged records what a run manages, and returns what earlier ones did and no state does now.
// It writes only if that differs from the record.
func (j *Journal) UpdateManaged(h host.Host, survey Survey, write bool) ([]Thing, error) {
	file := document[managed]{path: j.dir.Join("managed.json")}
	old, err := file.load(h)
	if err != nil {
		return nil, err
	}
	updated := old.after(survey)
	if write && (!maps.EqualFunc(old.BySLS, updated.BySLS, slices.Equal) || !slices.Equal(old.Left, updated.Left)) {
		err = file.save(h, updated)
	}
	return updated.Left, err
}

func (m managed) after(survey Survey) managed {
	updated := managed{BySLS: map[string][]Thing{}}
	known, owned := map[Thing]bool{}, make(map[Thing]bool, len(survey.Claims))
	candidates := slices.Clone(m.Left)
	for _, sls := range slices.Sorted(maps.Keys(m.BySLS)) {
		covered := survey.Covers(sls)
		for _, thing := range m.BySLS[sls] {
			if known[thing] = true; covered {
				candidates = append(candidates, thing)
			} else {
				updated.BySLS[sls], owned[thing] = append(updated.BySLS[sls], thing), true
			}
		}
	}
	for _, claim := range survey.Claims {
		if owned[claim.Thing] = true; claim.InPlace || known[claim.Thing] {
			updated.BySLS[claim.SLS] = append(updated.BySLS[claim.SLS], claim.Thing)
		}
	}
	for sls, things := range updated.BySLS {
		slices.SortFunc(things, func(a, b Thing) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
		updated.BySLS[sls] = slices.Compact(things)
	}
	for _, thing := range candidates {
		if !owned[thing] {
			updated.Left, owned[thing] = append(updated.Left, thing), true
		}
	}
	updated.Left = survey.Remaining(updated.Left)
	updated.Left = updated.Left[max(len(updated.Left)-maxLeft, 0):]
	return updated
}
