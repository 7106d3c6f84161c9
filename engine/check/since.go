package check

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/internal/diag/finding"
	"gosalt/internal/py/clock"
)

// Since is ValidateProject, less the findings that an older state of the project has too. Findings are matched
// by their Fingerprint. Where the older one is nil or cannot be checked, as when it lacks the node, all are new.
// Nodes that the change cannot reach are checked only as far as it takes to tell what is new.
func Since(ctx context.Context, older, current *project.Project, scope Scope) (*Report, error) {
	if older == nil {
		return ValidateProject(ctx, current, scope)
	}
	return SinceChange(ctx, older, current, sim.Compare(older, current), scope)
}

// SinceChange is Since for a caller that has compared the two. With a nil change it checks every node on both sides.
func SinceChange(ctx context.Context, older, current *project.Project, change *sim.Change, scope Scope) (*Report, error) {
	ctx = clock.Stop(ctx, clock.Now(ctx))
	known, err := readBaseline(current)
	if err != nil {
		return Unreadable(err)
	}
	now, err := scope.begin(ctx, current)
	if err != nil {
		return Unreadable(err)
	}
	scope.Progress = nil
	before, err := scope.begin(ctx, change.Sharing(older))
	if err != nil {
		return ValidateProject(ctx, current, now.scope)
	}
	if change.IsInModel() && before.project.Files == current.Files {
		before.keys.sources = now.keys.sources
		before.keys.words = now.keys.words
	}
	c := &comparison{before: before, now: now, change: change, known: known}
	return c.run(ctx)
}

// comparison is the validation of two versions.
type comparison struct {
	before, now *validation
	change      *sim.Change
	known       baseline
	// resting are the nodes that the change misses, and that have not been checked so far.
	resting []sim.Subject
}

func (c *comparison) run(ctx context.Context) (*Report, error) {
	reached, dropped, err := c.sort(ctx)
	if err == nil {
		err = c.checkNew(ctx, reached)
	}
	if err != nil {
		return nil, err
	}
	// The old side can only take findings away.
	var report *Report
	if len(c.resting) == 0 {
		report, err = c.finishNew(ctx)
		if err != nil || len(report.Findings) == 0 {
			return report, err
		}
	}
	rest := slices.DeleteFunc(slices.Clone(c.before.subjects), func(subject sim.Subject) bool { return dropped[subject.String()] })
	if c.before.checkAll(ctx, rest) != nil {
		return ValidateProject(ctx, c.now.project, c.now.scope)
	}
	if report == nil {
		if err := c.settle(ctx); err != nil {
			return nil, err
		}
		if report, err = c.finishNew(ctx); err != nil {
			return nil, err
		}
	}
	c.before.isWorthLinting = func(file string) bool {
		file = c.now.project.Counterpart(c.before.project, file)
		return slices.ContainsFunc(report.Findings, func(found Finding) bool { return found.File == file })
	}
	earlier, err := c.before.finish(ctx)
	if err != nil {
		return nil, err
	}
	return report.Since(earlier), nil
}

func (c *comparison) finishNew(ctx context.Context) (*Report, error) {
	report, err := c.now.finish(ctx)
	if err != nil {
		return nil, err
	}
	return report.Without(c.known.accepts), nil
}

// sort returns the subjects that the change may reach, and the names of the others.
func (c *comparison) sort(ctx context.Context) (reached []sim.Subject, dropped map[string]bool, err error) {
	missed := make([]bool, len(c.now.subjects))
	err = sim.Each(ctx, c.now.subjects, nil, func(ctx context.Context, i int, subject sim.Subject) error {
		missed[i] = c.before.has(subject) && !subject.Orchestrates && c.change.Misses(subject.Node)
		return nil
	})
	if err == nil && slices.Contains(missed, true) {
		err = sim.Each(ctx, c.now.subjects, nil, func(ctx context.Context, i int, subject sim.Subject) error {
			missed[i] = missed[i] || c.before.has(subject) && subject.Orchestrates && c.orchestratesAlike(ctx, subject)
			return nil
		})
	}
	dropped = map[string]bool{}
	for i, subject := range c.now.subjects {
		dropped[subject.String()] = missed[i]
		if !missed[i] {
			reached = append(reached, subject)
		} else if !subject.Orchestrates {
			c.resting = append(c.resting, subject)
		}
	}
	return reached, dropped, err
}

// orchestratesAlike runs an orchestration on both sides, on only the nodes that the change may reach.
func (c *comparison) orchestratesAlike(ctx context.Context, subject sim.Subject) bool {
	var transcripts [2][]string
	for side, v := range []*validation{c.before, c.now} {
		subject.Among = &sim.Among{Skips: c.change.Misses}
		result, err := v.check(ctx, subject)
		if err != nil {
			return false
		}
		found := finding.Set{Root: v.found.Root}
		found.Add("", result.findings...)
		transcripts[side] = subject.Among.Selections
		for _, single := range found.Report(command, nil).Unfolded() {
			transcripts[side] = append(transcripts[side], single.Fingerprint+string(single.Severity))
		}
	}
	return slices.Equal(transcripts[0], transcripts[1])
}

// checkNew checks subjects on the new side. The result of one that has read no difference is the old side's too.
func (c *comparison) checkNew(ctx context.Context, subjects []sim.Subject) error {
	return sim.Each(ctx, subjects, c.now.scope.Progress, func(ctx context.Context, _ int, subject sim.Subject) error {
		if c.before.has(subject) && !subject.Orchestrates {
			subject.Watch = c.change.Watch(subject.Node)
		}
		result, err := c.now.check(ctx, subject)
		if err != nil {
			return err
		}
		c.now.record(subject, result)
		for _, found := range slices.Concat(result.findings, slices.Collect(maps.Values(result.suspects))) {
			subject.Watch.Cites(found.File)
		}
		if !subject.Watch.Touched() {
			c.before.record(subject, result.movedTo(c.before.project, c.now.project))
		}
		return nil
	})
}

func (r result) movedTo(to, from *project.Project) result {
	moved := result{verdict: r.verdict, unresolved: r.unresolved, suspects: map[writtenKey]Finding{}}
	move := func(found Finding) Finding { return found.Moved(from.Config.Dir, to.Counterpart(from, found.File)) }
	for _, found := range r.findings {
		moved.findings = append(moved.findings, move(found))
	}
	for key, found := range r.suspects {
		key.file = to.Counterpart(from, key.file)
		moved.suspects[key] = move(found)
	}
	return moved
}

// settle checks more and more of the resting nodes, for as long as they have a say in what is new.
func (c *comparison) settle(ctx context.Context) error {
	c.now.scope.Progress = nil
	c.mixRoles()
	for count := 2; len(c.resting) > 0 && (c.hasOpenFinding() || c.hasOpenKey()); count *= 2 {
		next := c.resting[:min(count, len(c.resting))]
		c.resting = c.resting[len(next):]
		if err := c.checkNew(ctx, next); err != nil {
			return err
		}
		if err := c.before.checkAll(ctx, next); err != nil {
			return err
		}
	}
	return c.loadResting(ctx)
}

// mixRoles puts one node of each role first, as a role's nodes mostly have the same findings. Names tell the role well enough.
func (c *comparison) mixRoles() {
	rank := map[string]int{}
	count := map[string]int{}
	for _, subject := range c.resting {
		role := strings.Join(strings.FieldsFunc(subject.String(), func(char rune) bool { return '0' <= char && char <= '9' }), "")
		rank[subject.String()] = count[role]
		count[role]++
	}
	slices.SortStableFunc(c.resting, func(a, b sim.Subject) int { return cmp.Compare(rank[a.String()], rank[b.String()]) })
}

// hasOpenFinding reports whether a finding seems new, but would not be if a resting node had it.
func (c *comparison) hasOpenFinding() bool {
	earlier := map[string][]Finding{}
	for _, old := range c.before.found.Report(command, nil).Unfolded() {
		earlier[old.Fingerprint] = append(earlier[old.Fingerprint], old)
	}
	return slices.ContainsFunc(c.now.found.Report(command, nil).Unfolded(), func(found Finding) bool {
		var excused bool
		var nodes []string
		for _, old := range earlier[found.Fingerprint] {
			// The line counts, since a resting node may have a like finding whose rank changes this one's fingerprint.
			if old.Line == found.Line {
				excused = excused || found.IsWithin(old.Severity)
				nodes = append(nodes, old.Nodes...)
			}
		}
		spreads := found.Severity == Error && slices.ContainsFunc(found.Nodes, func(node string) bool {
			return c.before.verdicts[node] != "" && !slices.Contains(nodes, node)
		})
		return !excused && !spreads && !c.known.accepts(found) && !c.change.IsPrivate(found.File)
	})
}

// hasOpenKey reports whether a key of the pillar may have become unread, which all nodes that have it decide.
func (c *comparison) hasOpenKey() bool {
	old, now := c.before.keys, c.now.keys
	referred := c.now.referred()
	for word := range c.before.referred() {
		if _, still := referred[word]; !still && c.change.IsSharedKey(word) {
			return true
		}
	}
	isOpen := func(key writtenKey) bool {
		return !now.used[key] && !c.change.IsPrivate(key.file) && !referred.hasBeyond(key.key, key.file)
	}
	for key := range old.used {
		key.file = c.now.project.Counterpart(c.before.project, key.file)
		if isOpen(key) {
			return true
		}
	}
	for key := range now.suspects {
		earlier := key
		earlier.file = c.before.project.Counterpart(c.now.project, key.file)
		if isOpen(key) && old.suspects[earlier] == nil {
			return true
		}
	}
	return false
}

// loadResting finds out whether the pillar files of a resting node fail, after which no class counts as unused.
func (c *comparison) loadResting(ctx context.Context) error {
	if !c.now.project.Pillar.HasFiles() || !c.now.scope.isWhole() || len(c.now.project.Pillar.Models) == 0 {
		return nil
	}
	return sim.Each(ctx, c.resting, nil, func(ctx context.Context, _ int, subject sim.Subject) error {
		run, err := sim.Start(ctx, c.now.project, subject)
		if run != nil {
			run.Close()
		}
		if err != nil {
			c.before.unresolved.Store(true)
			c.now.unresolved.Store(true)
		}
		return nil
	})
}
