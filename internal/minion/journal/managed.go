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
	// State is the number by which undo knows the state.
	State int
	// InPlace is false if the state failed or did not run. Created says that the machine lacked the thing before.
	InPlace, Created bool
	// Merges says that the state keeps what others have written into its file.
	Merges bool
}

// Ownership is what a run knows about ownership.
type Ownership struct {
	Claims []Claim
	// Covers reports whether the run held all states of an SLS, or shows that it is no longer used.
	Covers func(sls string) bool
	// Remaining returns those of the things that are still on the node with no state looking after them.
	Remaining func([]Held) []Held
}

// Origin says how a thing came to be. It is empty in what the first release stored.
type Origin string

// The origins.
const (
	Created Origin = "created"
	Adopted Origin = "adopted"
)

// Held is a thing that a state manages, or once did.
type Held struct {
	host.Thing
	Origin Origin `json:"origin,omitempty"`
}

// Managed is what each SLS manages, and what none does any more. What was only adopted is never left behind.
type Managed struct {
	BySLS map[string][]Held `json:"by_sls"`
	Left  []Held            `json:"left,omitempty"`
}

// UpdateManaged records what a run manages. It writes only if that differs from the record. One that is damaged
// is only advice lost: it is set aside and begun anew, and the error then matches ErrDamaged.
func (j *Journal) UpdateManaged(h host.Host, ownership Ownership, write bool) (Managed, error) {
	file := document[Managed]{path: j.dir.Join("managed.json")}
	old, err := file.load(h)
	if errors.Is(err, ErrDamaged) && write {
		if failure := errors.Join(h.Rename(file.path, file.path+".damaged"), file.save(h, Managed{}.after(ownership))); failure != nil {
			return Managed{}, failure
		}
	}
	if err != nil {
		return Managed{}, err
	}
	updated := old.after(ownership)
	if write && (!maps.EqualFunc(old.BySLS, updated.BySLS, slices.Equal) || !slices.Equal(old.Left, updated.Left)) {
		err = file.save(h, updated)
	}
	return updated, err
}

func (m Managed) origins() map[host.Thing]Origin {
	origins := map[host.Thing]Origin{}
	for _, all := range append(slices.Collect(maps.Values(m.BySLS)), m.Left) {
		for _, held := range all {
			origins[held.Thing] = held.Origin
		}
	}
	return origins
}

func (m Managed) after(ownership Ownership) Managed {
	origins := m.origins()
	bySLS := map[string][]host.Thing{}
	owned := make(map[host.Thing]bool, len(ownership.Claims))
	candidates := slices.Clone(m.Left)
	for _, sls := range slices.Sorted(maps.Keys(m.BySLS)) {
		if ownership.Covers(sls) {
			candidates = append(candidates, m.BySLS[sls]...)
			continue
		}
		for _, held := range m.BySLS[sls] {
			bySLS[sls] = append(bySLS[sls], held.Thing)
			owned[held.Thing] = true
		}
	}
	for _, claim := range ownership.Claims {
		owned[claim.Thing] = true
		switch _, known := origins[claim.Thing]; {
		case claim.Created:
			origins[claim.Thing] = Created
		case !known && claim.InPlace:
			origins[claim.Thing] = Adopted
		case !known:
			continue
		}
		bySLS[claim.SLS] = append(bySLS[claim.SLS], claim.Thing)
	}
	updated := Managed{BySLS: map[string][]Held{}}
	for sls, things := range bySLS {
		slices.SortFunc(things, func(a, b host.Thing) int {
			return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Place, b.Place))
		})
		for _, thing := range slices.Compact(things) {
			updated.BySLS[sls] = append(updated.BySLS[sls], Held{thing, origins[thing]})
		}
	}
	for _, held := range candidates {
		if !owned[held.Thing] && held.Origin != Adopted {
			updated.Left = append(updated.Left, held)
			owned[held.Thing] = true
		}
	}
	updated.Left = ownership.Remaining(updated.Left)
	updated.Left = updated.Left[max(len(updated.Left)-maxLeft, 0):]
	return updated
}
