// Package survey says what a project makes of one node: its pillar, its states in order, and the files that
// they write. It is what render prints, and what diff and explain compare.
package survey

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/check"
	"gosalt/engine/low"
	"gosalt/engine/node"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/secret"
	"gosalt/internal/value"
)

// Survey is one simulated node. Only its errors are masked: pass what is printed through Secrets.
type Survey struct {
	*check.Run
	// Pillar is nil if it did not load. Templates may change it, from Compile on.
	Pillar  *value.Dict
	Secrets *secret.Set
	// States are in running order, and Compiled says that none is missing.
	States   []*low.Chunk
	Compiled bool
	// Files is set by Apply.
	Files map[host.Path]*File

	project *node.Project
	faults  diag.List
}

// Start loads the pillar of a node on the simulated system os, which may be empty.
func Start(ctx context.Context, project *node.Project, name, os string) *Survey {
	run, err := check.Start(ctx, project, check.Subject{Node: name, Profile: node.Profile{OS: os}})
	s := &Survey{Run: run, project: project}
	if run != nil {
		s.Secrets = run.Node.Secrets()
	}
	if s.faults.Add(err); err == nil {
		s.Pillar = run.Node.Env.Pillar
	}
	return s
}

// Err returns the faults so far.
func (s *Survey) Err() error { return diag.Distinct(s.Secrets.Error(s.faults.Err())) }

// Warnings returns the faults of the pillar that its settings let pass.
func (s *Survey) Warnings() error {
	var warnings diag.List
	for _, warning := range s.Node.Warnings {
		warnings.Add(warning)
	}
	return s.Secrets.Error(warnings.Err())
}

// Compile renders the named SLS files or, with none, all of the node's, or else a checkout's formula. It does
// nothing without a pillar.
func (s *Survey) Compile(ctx context.Context, sls []string) {
	if s.Pillar == nil {
		return
	}
	s.Subject.SLS = sls
	err := s.Run.Compile(ctx)
	if s.Idle() && s.project.Checkout != "" {
		if s.Subject.SLS = check.FormulaOf(s.project); len(s.Subject.SLS) > 0 {
			err = s.Run.Compile(ctx)
		} else {
			err = errors.New("no folder of the formula has an init.sls; name an SLS")
		}
	}
	s.faults.Add(err)
	s.States, s.Compiled = s.Job.Chunks(), err == nil
	if !s.Compiled {
		return
	}
	// A state that gosalt cannot run can still be shown and compared.
	for _, fault := range diag.Split(s.Job.Faults()) {
		if !errors.Is(fault, args.ErrUnsupported) {
			s.faults.Add(fault)
		}
	}
}

// CompileWithin compiles as much of the node's own states as lies within the given formulas or SLS
// files, and reports whether that is any.
func (s *Survey) CompileWithin(ctx context.Context, limits []string) bool {
	if s.Pillar == nil || len(limits) == 0 {
		s.Compile(ctx, nil)
		return true
	}
	wanted, err := s.Node.Wanted(ctx, nil)
	if s.faults.Add(err); err != nil {
		return true
	}
	var sls []string
	if len(wanted) == 0 {
		sls = limits
	}
	within := func(inner, outer string) bool { return strings.HasPrefix(inner+".", outer+".") }
	for _, name := range wanted {
		for _, limit := range limits {
			if within(name.SLS, limit) {
				sls = append(sls, name.SLS)
			} else if within(limit, name.SLS) {
				sls = append(sls, limit)
			}
		}
	}
	if s.Compiled = true; len(sls) > 0 {
		s.Compile(ctx, sls)
	}
	return len(sls) > 0
}

// Apply runs the states that did compile on the simulated node, and collects its files.
func (s *Survey) Apply(ctx context.Context) {
	if len(s.States) == 0 {
		return
	}
	files := &collector{Survey: s, ctx: ctx, unwritten: map[host.Path]*File{}}
	s.faults.Add(s.Run.Apply(ctx, files).Err)
	s.Files = files.collect()
}

// Failures returns the states that failed by a fault of their own.
func (s *Survey) Failures() []*engine.Result {
	if s.Outcome == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Outcome.Results), func(result *engine.Result) bool {
		return result.Status != engine.Failed || result.Blocked
	})
}

// Arguments returns those of a state, without the number that its place in the files gave it and
// without a name that only repeats its ID.
func Arguments(state *low.Chunk) *value.Dict {
	return value.DictOf(slices.DeleteFunc(slices.Clone(state.Arguments.Entries()), func(entry value.Entry) bool {
		return entry.Key == value.Str("order") && !entry.Pos.Known() || entry.Key == value.Str("name") && state.Name == state.ID
	}))
}

// Label names a state, such as "pkg.installed tools (curl)" for one of several names.
func Label(state *low.Chunk) string {
	if state.Listed {
		return state.FullFunction() + " " + state.ID + " (" + state.Name + ")"
	}
	return state.FullFunction() + " " + state.ID
}

// HasFormulas reports whether a project has any folder of states. One without is a model alone.
func HasFormulas(project *node.Project) bool {
	for _, root := range project.Files.All() {
		if _, err := root.Fs.Stat(root.Dir); err == nil {
			return true
		}
	}
	return false
}
