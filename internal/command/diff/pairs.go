package diff

import (
	"context"
	"errors"
	"slices"

	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/engine/sim/profile"
)

// pair is one node on the old and on the new side.
type pair struct {
	name string
	// subjects has nil for a side that lacks the node.
	subjects [2]*sim.Subject
	// lost says why a side may lack it only by a fault.
	lost [2]error
}

// selectPairs also returns why each side may have more nodes.
func selectPairs(ctx context.Context, sides [2]Side, scope Scope) ([]pair, [2]error, error) {
	if sides[0].Project.Checkout != "" && sides[1].Project.Checkout != "" {
		pairs, err := checkoutPairs(ctx, sides, scope)
		return pairs, [2]error{}, err
	}
	names, faults, err := selectNodes(sides, scope.Nodes)
	var pairs []pair
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(names[0], names[1])))) {
		nodes := pair{name: name}
		for side := range sides {
			if _, has := slices.BinarySearch(names[side], name); has {
				nodes.subjects[side] = &sim.Subject{Node: name, Profile: profile.Profile{OS: scope.OS}}
			} else if faults[side] != nil {
				nodes.lost[side] = faults[side]
			} else if doubt := sides[side].Project.Doubt(); doubt != "" && !sides[1-side].Project.HasFile(name) {
				nodes.lost[side] = errors.New("a node is missing: " + doubt)
			}
		}
		pairs = append(pairs, nodes)
	}
	return pairs, faults, err
}

// selectNodes returns each side's nodes, sorted, and why some may be missing.
func selectNodes(sides [2]Side, glob string) (names [2][]string, faults [2]error, err error) {
	for i, side := range sides {
		names[i], faults[i] = side.Project.SelectAll(glob)
		if errors.Is(faults[i], project.ErrNoMatch) {
			err, faults[i] = faults[i], nil
		} else if faults[i] != nil && glob == "" {
			names[i] = side.Project.Names()
		}
		slices.Sort(names[i])
	}
	if len(names[0])+len(names[1]) > 0 || faults != [2]error{} {
		err = nil
	}
	return names, faults, err
}

// checkoutPairs takes what validate checks in the new checkout, and then what only the old one has.
func checkoutPairs(ctx context.Context, sides [2]Side, scope Scope) (pairs []pair, err error) {
	var checkouts [2]*sim.Checkout
	for side := range sides {
		checkouts[side], err = sim.OpenCheckout(ctx, sides[side].Project, sim.CheckoutScope{Glob: scope.Nodes, SLS: scope.SLS, OS: scope.systems()})
		if err != nil {
			return nil, Blame(sides[side].Name, err)
		}
	}
	taken := map[string]bool{}
	for _, side := range []int{1, 0} {
		for _, subject := range checkouts[side].Subjects {
			// Each side may have found another pillar for an SLS.
			if taken[subject.String()] || side == 0 && subject.Unreached && taken[subject.Tried] {
				continue
			}
			taken[subject.String()] = true
			taken[subject.Tried] = true
			nodes := pair{name: subject.String()}
			nodes.subjects[side] = onSystem(subject, scope.OS)
			if other, found := checkouts[1-side].Like(subject); found {
				nodes.subjects[1-side] = onSystem(other, scope.OS)
			}
			pairs = append(pairs, nodes)
		}
	}
	return pairs, nil
}

func onSystem(subject sim.Subject, system string) *sim.Subject {
	if system != "" {
		subject.Profile.OS = system
	}
	return &subject
}
