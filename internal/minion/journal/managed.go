package journal

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"gosalt/internal/host"
)

// maxLeft bounds the things that are remembered as left behind. Past it, the oldest are dropped.
const maxLeft = 10_000

// Claim is a thing that a state of this run declares.
type Claim struct {
	host.Thing
	SLS string
	// InPlace is false if the state failed or did not run.
	InPlace bool
}

// Ownership is what a run knows about ownership.
type Ownership struct {
	Claims []Claim
	// Covers reports whether the run held all states of an SLS, or shows that it is no longer used.
	Covers func(sls string) bool
	// Remaining returns those of the things that are still on the node with no state looking after them.
	Remaining func([]host.Thing) []host.Thing
}

type managed struct {
	BySLS map[string][]host.Thing `json:"by_sls"`
	Left  []host.Thing            `json:"left,omitempty"`
}

// UpdateManaged records what a run manages, and returns what earlier ones did and no state does now.
// It writes only if that differs from the record. One that is damaged is only advice lost: it is set aside
// and begun anew, and the error then matches ErrDamaged.
func (j *Journal) UpdateManaged(h host.Host, ownership Ownership, write bool) ([]host.Thing, error) {
	file := document[managed]{path: j.dir.Join("managed.json")}
	old, err := file.load(h)
	if errors.Is(err, ErrDamaged) && write {
		if failure := errors.Join(h.Rename(file.path, file.path+".damaged"), file.save(h, managed{}.after(ownership))); failure != nil {
			return nil, failure
		}
	}
	if err != nil {
		return nil, err
	}
	updated := old.after(ownership)
	if write && (!maps.EqualFunc(old.BySLS, updated.BySLS, slices.Equal) || !slices.Equal(old.Left, updated.Left)) {
		err = file.save(h, updated)
	}
	return updated.Left, err
}

func (m managed) after(ownership Ownership) managed {
	updated := managed{BySLS: map[string][]host.Thing{}}
	known, owned := map[host.Thing]bool{}, make(map[host.Thing]bool, len(ownership.Claims))
	candidates := slices.Clone(m.Left)
	for _, sls := range slices.Sorted(maps.Keys(m.BySLS)) {
		covered := ownership.Covers(sls)
		for _, thing := range m.BySLS[sls] {
			if known[thing] = true; covered {
				candidates = append(candidates, thing)
			} else {
				updated.BySLS[sls], owned[thing] = append(updated.BySLS[sls], thing), true
			}
		}
	}
	for _, claim := range ownership.Claims {
		if owned[claim.Thing] = true; claim.InPlace || known[claim.Thing] {
			updated.BySLS[claim.SLS] = append(updated.BySLS[claim.SLS], claim.Thing)
		}
	}
	for sls, things := range updated.BySLS {
		slices.SortFunc(things, func(a, b host.Thing) int {
			return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Place, b.Place))
		})
		updated.BySLS[sls] = slices.Compact(things)
	}
	for _, thing := range candidates {
		if !owned[thing] {
			updated.Left, owned[thing] = append(updated.Left, thing), true
		}
	}
	updated.Left = ownership.Remaining(updated.Left)
	updated.Left = updated.Left[max(len(updated.Left)-maxLeft, 0):]
	return updated
}
