package lsp

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"gosalt/engine/check"
	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/minion/secret"
)

// hastyNodes is how many nodes get a first look before any is checked in full.
const hastyNodes = 4

// checker validates a workspace in steps that grow, so that the first findings come soon whatever its size.
type checker struct {
	workspace *workspace
	conn      *jsonrpc2.Conn
	known     map[findingKey]*known
	// owed names the nodes that a change has reached since they were checked, the most telling first.
	owed []string
	// existed holds the nodes of the last check, which has none if the project could not be opened.
	existed map[string]bool
	// edited is the latest file to change. It takes the findings that have no place.
	edited string
}

func (c *checker) check(s *snapshot) {
	ctx := s.ctx
	defer survive(func(failure error) { c.replace(ctx, s.buffers, nil, unreadable(failure)) })
	surveyed := sync.OnceFunc(func() { close(s.surveyed) })
	defer surveyed()
	opened, err := s.open()
	changed := c.workspace.takeChanged(s)
	if len(changed) == 0 {
		return
	}
	c.edited = changed[len(changed)-1]
	if err != nil {
		c.replace(ctx, s.buffers, nil, unreadable(err))
		clear(c.existed)
		return
	}
	v := view{opened, c.workspace.surveyed.Load()}
	isFirst := !v.isTaken
	if isFirst {
		v = c.survey(ctx, v)
		surveyed()
	}
	c.owe(v, changed)
	apart := v.apart(v.fileAt(c.edited))
	c.step(ctx, v, check.Scope{Subjects: append(c.owedSubjects(v, 0, 1), apart...), Hasty: true})
	// The edit may lie in a branch that only another role takes.
	if others := c.owedSubjects(v, 1, hastyNodes); len(others) > 0 {
		c.step(ctx, v, check.Scope{Subjects: others, Hasty: true})
	}
	if !isFirst {
		v = c.survey(ctx, v)
		surveyed()
	}
	if c.workspace.Nodes == "" && len(v.nodes) <= fewNodes || v.project.Checkout != "" {
		c.checkAll(ctx, v)
		return
	}
	for count := 2; len(c.owed)+len(apart) > 0 && ctx.Err() == nil; count = min(2*count, fewNodes) {
		c.step(ctx, v, check.Scope{Subjects: append(c.owedSubjects(v, 0, count), apart...)})
		apart = nil
	}
}

// apart returns what checks an SLS that is no node's: an orchestration, or one of a checkout that no pillar leads to.
func (v view) apart(f file) []sim.Subject {
	if f.sls() == "" {
		return nil
	}
	subjects := check.Orchestration(v.project, f.sls())
	isRead := func(n *node) bool { return v.hasRead(n, f.purpose, f.name) }
	if len(subjects) == 0 && v.project.Checkout != "" && !slices.ContainsFunc(v.nodes, isRead) {
		return []sim.Subject{v.nodes[0].Alone(f.sls())}
	}
	return subjects
}

func (c *checker) survey(ctx context.Context, v view) view {
	first, _ := onePerRole(distinct(slices.Concat(v.reached(v.fileAt(c.edited)), v.nodes)))
	if taken, err := v.takeSurvey(ctx, sample(first, 2*fewNodes)); err == nil {
		v.survey = taken
		c.workspace.surveyed.Store(taken)
	}
	return v
}

// owe puts first a node that has shown a finding in the file, since the edit may be meant to mend that.
func (c *checker) owe(v view, changed []string) {
	for _, path := range changed {
		f := v.fileAt(path)
		if f.purpose == testFile || slices.Contains([]string{".md", ".rst", ".txt"}, filepath.Ext(path)) && f.purpose == otherFile {
			continue
		}
		var witnesses, affected []string
		for _, old := range c.sorted() {
			if old.path == path && len(old.Nodes) > 0 {
				witnesses = append(witnesses, old.Nodes[0])
				affected = append(affected, old.Nodes...)
			}
		}
		first, others := onePerRole(v.reached(f))
		c.owed = distinct(slices.Concat(witnesses, namesOf(first), namesOf(others), affected, c.owed))
	}
	for _, n := range v.nodes {
		if c.existed != nil && !c.existed[n.String()] {
			c.owed = append(c.owed, n.String())
		}
	}
	c.owed = distinct(c.owed)
	exists := setOf(namesOf(v.nodes))
	c.owed = slices.DeleteFunc(c.owed, func(name string) bool { return !exists[name] })
	for _, old := range c.known {
		old.Nodes = slices.DeleteFunc(old.Nodes, func(name string) bool { return c.existed[name] && !exists[name] })
	}
	c.existed = exists
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// owedSubjects is never nil, which would stand for all.
func (c *checker) owedSubjects(v view, from, to int) []sim.Subject {
	wanted := setOf(c.owed[min(from, len(c.owed)):min(to, len(c.owed))])
	subjects := []sim.Subject{}
	for _, n := range v.nodes {
		if wanted[n.String()] {
			subjects = append(subjects, n.Subject)
		}
	}
	return subjects
}

// step checks some nodes, and shows their findings with those that the others have had.
func (c *checker) step(ctx context.Context, v view, scope check.Scope) {
	report, isComplete := validate(ctx, v.project, scope)
	if !isComplete {
		return
	}
	checked := map[string]bool{}
	for _, subject := range scope.Subjects {
		checked[subject.String()] = true
	}
	if !scope.Hasty {
		c.owed = slices.DeleteFunc(c.owed, func(name string) bool { return checked[name] })
	}
	c.merge(v, checked, slices.Concat(report.Findings, unreadable(v.project.NameFaults())), scope.Hasty)
	c.publish(ctx, v.buffers, v.site)
}

// checkAll is gosalt validate. It needs a project that no request is reading.
func (c *checker) checkAll(ctx context.Context, v view) {
	own, err := c.workspace.openProject(v.buffers)
	if err != nil {
		return
	}
	report, isComplete := validate(ctx, own, check.Scope{Nodes: c.workspace.Nodes})
	if isComplete {
		c.owed = nil
		c.replace(ctx, v.buffers, v.site, report.Findings)
	}
}

func validate(ctx context.Context, opened *project.Project, scope check.Scope) (report *check.Report, isComplete bool) {
	if ctx.Err() != nil {
		return nil, false
	}
	report, err := check.ValidateProject(ctx, opened, scope)
	if err != nil {
		report = &check.Report{Findings: unreadable(err)}
	}
	return report, ctx.Err() == nil
}

// unreadable makes findings of why there are none, also of faults without a place.
func unreadable(err error) (findings []check.Finding) {
	for _, fault := range diag.Split(new(secret.Set).Error(err)) {
		findings = append(findings, finding.New(check.BadProject, check.Error, fault))
	}
	return findings
}
