package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/engine/project"

	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/pillar/reclass"
)

// Side is one version of a project. Set its Pillar.TellCiphers, or all encrypted values look alike.
type Side struct {
	// Name is the folder or revision.
	Name    string
	Project *project.Project
}

// Scope limits a comparison.
type Scope struct {
	// Nodes is a name or a glob; by default all nodes of either side.
	Nodes string
	// SLS names the formulas or SLS files to compare; by default all that each node has.
	SLS []string
	// OS is the simulated system.
	OS       string
	Progress sim.Progress
}

// outcome is the comparison of one node.
type outcome struct {
	changes []Change
	errs    [2]error
	inScope bool
}

// Compare simulates every node on both sides. A side's faults are in the report, along with all that could
// still be compared; the error says why there is no report at all.
func Compare(ctx context.Context, sides [2]Side, scope Scope) (*Report, error) {
	names, faults, err := selectNodes(sides, scope.Nodes)
	if err != nil {
		return nil, err
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(names[0], names[1]))))
	report := &Report{Old: sides[0].Name, New: sides[1].Name, Nodes: all}
	report.PillarOnly = len(scope.SLS) == 0 && !sides[0].Project.HasFormulas() && !sides[1].Project.HasFormulas()
	outcomes := make([]outcome, len(all))
	err = sim.Each(ctx, all, scope.Progress, func(ctx context.Context, i int, name string) error {
		var renderings [2]*sim.Rendering
		for side := range sides {
			if _, has := slices.BinarySearch(names[side], name); has {
				renderings[side] = sim.StartRendering(ctx, sides[side].Project, name, scope.OS)
			} else if faults[side] != nil {
				return nil // The node may be missing only for that fault.
			} else if doubt := sides[side].Project.Doubt(); doubt != "" && !sides[1-side].Project.HasFile(name) {
				outcomes[i].errs[side] = errors.New("a node is missing: " + doubt)
				return nil
			}
		}
		outcomes[i] = compareNode(ctx, renderings, scope.SLS, report.PillarOnly)
		return nil
	})
	if err != nil {
		return nil, err
	}
	report.group(outcomes)
	for side := range sides {
		report.addFaults(sides[side].Name, faults[side], outcomes, side)
	}
	if len(scope.SLS) > 0 && len(report.Faults) == 0 && !slices.ContainsFunc(outcomes, func(o outcome) bool { return o.inScope }) {
		report.Faults = append(report.Faults, diag.Errorf(diag.Pos{}, "no node has any states of %s", strings.Join(scope.SLS, ", ")))
	}
	return report, nil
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

// compareNode takes a nil rendering for a side that lacks the node.
func compareNode(ctx context.Context, renderings [2]*sim.Rendering, sls []string, pillarOnly bool) (result outcome) {
	old, updated := renderings[0], renderings[1]
	both := old != nil && updated != nil
	if !both {
		result.changes = []Change{{Heading: Heading{Kind: Node, Action: actionOf(old != nil, updated != nil)}}}
	} else if old.Pillar != nil && updated.Pillar != nil {
		result.changes = Pillars(old, updated)
	}
	for i, side := range renderings {
		if side == nil {
			continue
		}
		if !pillarOnly {
			result.inScope = side.CompileWithin(ctx, sls) || result.inScope
		}
		if side.Compiled {
			side.Apply(ctx)
		}
		result.errs[i] = side.Err()
	}
	if both {
		// Where a value has landed may have shown it to be a secret.
		learnt := masks{old.Secrets, updated.Secrets}
		for i := range result.changes {
			change := &result.changes[i]
			change.Old = learnt.value("", change.Old)
			change.New = learnt.value("", change.New)
			change.Detail = valueDiff(change.Old, change.New)
		}
	}
	if both && old.Compiled && updated.Compiled {
		result.changes = append(result.changes, Effects(old, updated)...)
	}
	return result
}

func (r *Report) addFaults(name string, ofSide error, outcomes []outcome, side int) {
	var ofNodes reclass.FaultSet
	for i, outcome := range outcomes {
		ofNodes.Add(r.Nodes[i], outcome.errs[side])
	}
	var all diag.List
	all.Add(ofSide)
	all.Add(ofNodes.Err())
	r.Faults = append(r.Faults, diag.Split(Blame(name, diag.Distinct(all.Err())))...)
}

// Blame says in each fault of err which side has it.
func Blame(side string, err error) error {
	return diag.Each(err, func(fault *diag.Error) { fault.Cause = fmt.Errorf("in %s: %w", side, fault.Cause) })
}
