package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/py/clock"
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
	OS string
	// All simulates both sides of every node, also where the change cannot reach it.
	All      bool
	Progress sim.Progress
}

func (s Scope) systems() []string {
	if s.OS == "" {
		return nil
	}
	return []string{s.OS}
}

// outcome is the comparison of one node.
type outcome struct {
	changes []Change
	// gaps has, by subject, why each side kept it from being compared.
	gaps    map[gapSubject][2]error
	inScope bool
	// missed says that the node has not been simulated.
	missed bool
	// refusals are what the new side raises on a node that the old one has set up.
	refusals diag.List
}

// Compare simulates the nodes that the change may reach. A side's faults are in the report, along with all that
// could still be compared; the error says why there is no report at all.
func Compare(ctx context.Context, sides [2]Side, scope Scope) (*Report, error) {
	ctx = clock.Stop(ctx, clock.Now(ctx))
	pairs, faults, err := selectPairs(ctx, sides, scope)
	if err != nil {
		return nil, err
	}
	report := &Report{Old: sides[0].Name, New: sides[1].Name}
	for _, pair := range pairs {
		report.Nodes = append(report.Nodes, pair.name)
	}
	report.PillarOnly = len(scope.SLS) == 0 && !sides[0].Project.HasFormulas() && !sides[1].Project.HasFormulas()
	var change *sim.Change
	if !scope.All {
		change = sim.Compare(sides[0].Project, sides[1].Project)
		sides[0].Project = change.Sharing(sides[0].Project)
	}
	outcomes := make([]outcome, len(pairs))
	err = sim.Each(ctx, pairs, scope.Progress, func(ctx context.Context, i int, nodes pair) error {
		node := nodeComparison{sides: sides, change: change, pair: nodes, limits: scope.SLS, pillarOnly: report.PillarOnly}
		outcomes[i] = node.run(ctx)
		return nil
	})
	if err != nil {
		return nil, err
	}
	report.group(outcomes)
	report.addGaps(outcomes, faults)
	if len(scope.SLS) > 0 && len(report.Gaps) == 0 && !anyInScope(ctx, sides[1].Project, pairs, outcomes, scope.SLS) {
		report.Faults = append(report.Faults, diag.Errorf(diag.Pos{}, "no node has any states of %s", strings.Join(scope.SLS, ", ")))
	}
	// Before the findings, for which all files are read.
	if scope.Nodes == "" && len(scope.SLS) == 0 {
		report.addEdits(sides[0].Project, sides[1].Project)
	}
	return report, report.addFindings(ctx, sides, change, scope)
}

// anyInScope reports whether any node has states of the SLS files.
func anyInScope(ctx context.Context, site *project.Project, pairs []pair, outcomes []outcome, limits []string) bool {
	if slices.ContainsFunc(outcomes, func(o outcome) bool { return o.inScope }) {
		return true
	}
	for i, nodes := range pairs {
		if outcomes[i].missed && sim.StartRenderingOf(ctx, site, *nodes.subjects[1]).CompileWithin(ctx, limits) {
			return true
		}
	}
	return false
}

// nodeComparison is the work on one pair.
type nodeComparison struct {
	sides  [2]Side
	change *sim.Change
	pair
	limits     []string
	pillarOnly bool
	// watch follows the new side.
	watch *sim.Watch
	outcome
}

func (n *nodeComparison) run(ctx context.Context) outcome {
	n.gaps = map[gapSubject][2]error{}
	if n.lost != [2]error{} {
		n.gaps[wholeNode] = n.lost
		return n.outcome
	}
	if n.subjects[0] == nil || n.subjects[1] == nil {
		n.changes = []Change{{Heading: Heading{Kind: Node, Action: actionOf(n.subjects[0] != nil, n.subjects[1] != nil)}}}
		n.readAdded(ctx)
		return n.outcome
	}
	if n.change.Misses(n.name) {
		n.missed = true
		return n.outcome
	}
	n.watch = n.change.Watch(n.name)
	both := n.start(ctx, nil)
	if both[0].Pillar == nil || both[1].Pillar == nil {
		n.gaps[wholeNode] = [2]error{both[0].Err(), both[1].Err()}
		return n.outcome
	}
	n.watch.Unseen(func() { n.changes = Pillars(both[0], both[1]) })
	if !n.pillarOnly {
		n.compareStates(ctx, both)
	}
	return n.outcome
}

// readAdded runs a new node for the sources that it reaches. Its faults are among the findings.
func (n *nodeComparison) readAdded(ctx context.Context) {
	if n.subjects[1] == nil {
		return
	}
	added := sim.StartRenderingOf(ctx, n.sides[1].Project, *n.subjects[1])
	if added.Pillar != nil && !n.pillarOnly {
		n.compile(ctx, added)
		added.Apply(ctx)
	}
}

func (n *nodeComparison) start(ctx context.Context, without []string) (both [2]*sim.Rendering) {
	for side, subject := range n.subjects {
		own := *subject
		own.Without = slices.Concat(own.Without, without)
		if side == 1 {
			own.Watch = n.watch
		}
		both[side] = sim.StartRenderingOf(ctx, n.sides[side].Project, own)
	}
	return both
}

// compareStates leaves out of both sides each SLS that either cannot render, or its states would seem to come or go.
func (n *nodeComparison) compareStates(ctx context.Context, both [2]*sim.Rendering) {
	if n.runsAlike(ctx, both[1]) {
		both[0].Adopt(both[1])
		n.noteFaultyFiles([2]*sim.Rendering{both[1], both[1]}, n.maskAnew(both))
		return
	}
	var without []string
	for ctx.Err() == nil {
		broken := n.findBroken(ctx, both)
		if len(broken) == 0 {
			break
		}
		without = append(without, broken...)
		// Templates have changed the pillar, so each side starts anew.
		both = n.start(ctx, without)
	}
	old, updated := both[0], both[1]
	if old.TopErr != nil || updated.TopErr != nil {
		n.gaps[wholeNode] = [2]error{old.Secrets.Error(old.TopErr), updated.Secrets.Error(updated.TopErr)}
	}
	old.Apply(ctx)
	if updated.Outcome == nil {
		updated.Apply(ctx)
	}
	learnt := n.maskAnew(both)
	if old.TopErr == nil && updated.TopErr == nil {
		n.changes = append(n.changes, Effects(old, updated)...)
		n.noteFaultyFiles(both, learnt)
		n.findRefusals(ctx, old, updated)
	}
}

// runsAlike runs the new side for as long as it reads no difference, and reports whether that was to its end.
func (n *nodeComparison) runsAlike(ctx context.Context, updated *sim.Rendering) bool {
	if n.watch.Touched() {
		return false
	}
	n.compile(ctx, updated)
	if n.watch.Touched() || len(updated.Broken) > 0 || updated.TopErr != nil {
		return false
	}
	updated.Apply(ctx)
	return !n.watch.Touched()
}

// maskAnew is for after the runs: where a value has landed may have shown it to be a secret.
func (n *nodeComparison) maskAnew(both [2]*sim.Rendering) masks {
	learnt := masks{both[0].Secrets, both[1].Secrets}
	for i := range n.changes {
		change := &n.changes[i]
		change.Old = learnt.value("", change.Old)
		change.New = learnt.value("", change.New)
		change.Detail = valueDiff(change.Old, change.New)
	}
	return learnt
}

// compile takes a checkout's subject as it is, since the scope has made that.
func (n *nodeComparison) compile(ctx context.Context, rendering *sim.Rendering) {
	if rendering.Job != nil || rendering.TopErr != nil {
		return // runsAlike has got that far
	}
	if len(rendering.Subject.SLS) > 0 || rendering.Subject.Top != nil {
		rendering.Compile(ctx, rendering.Subject.SLS)
		n.inScope = true
	} else if rendering.CompileWithin(ctx, n.limits) {
		n.inScope = true
	}
}

// findBroken compiles both sides, and returns the SLS files that either could not read.
func (n *nodeComparison) findBroken(ctx context.Context, both [2]*sim.Rendering) (broken []string) {
	for side, rendering := range both {
		n.compile(ctx, rendering)
		for _, sls := range slices.Sorted(maps.Keys(rendering.Broken)) {
			// Even its plain includes may be at fault.
			if !slices.Contains(rendering.Subject.Without, sls) {
				n.addGap(gapSubject{slsGap, sls}, side, rendering.Secrets.Error(rendering.Broken[sls]))
				broken = append(broken, sls)
			}
		}
	}
	return broken
}

func (n *nodeComparison) noteFaultyFiles(both [2]*sim.Rendering, learnt masks) {
	for side, rendering := range both {
		for path, file := range rendering.Files {
			if file.Faulty && both[1].Files[path] != nil {
				n.addGap(gapSubject{fileGap, learnt.label(string(path))}, side, file.Err)
			}
		}
	}
}

func (n *nodeComparison) addGap(subject gapSubject, side int, err error) {
	reasons := n.gaps[subject]
	reasons[side] = err
	n.gaps[subject] = reasons
}

// Blame says in each fault of err which side has it.
func Blame(side string, err error) error {
	return diag.Each(err, func(fault *diag.Error) { fault.Cause = fmt.Errorf("in %s: %w", side, fault.Cause) })
}
