package sim

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim/profile"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
)

// Rendering is what a project makes of one node: its pillar, its states in order, and the files that they write.
// Only its errors are masked: pass what is printed through Secrets.
type Rendering struct {
	*Node
	// Pillar is nil if it did not load. Templates may change it, from Compile on.
	Pillar  *value.Dict
	Secrets *secret.Set
	// States are in running order, and Compiled says that none is missing.
	States   []*low.Chunk
	Compiled bool
	// Files and Inputs are set by Apply.
	Files  map[host.Path]*File
	Inputs map[*low.Chunk]Inputs

	project *project.Project
	faults  diag.List
}

// StartRendering loads the pillar of a node on the simulated system os, which may be empty.
func StartRendering(ctx context.Context, project *project.Project, name, os string) *Rendering {
	return StartRenderingOf(ctx, project, Subject{Node: name, Profile: profile.Profile{OS: os}})
}

// StartRenderingOf is StartRendering for any subject.
func StartRenderingOf(ctx context.Context, project *project.Project, subject Subject) *Rendering {
	simulated, err := Start(ctx, project, subject)
	r := &Rendering{Node: simulated, project: project}
	r.faults.Add(err)
	if simulated != nil {
		r.Secrets = simulated.Secrets()
		// Each step ends its Python, or a thousand renderings would keep a process each.
		simulated.Close()
	}
	if err == nil {
		r.Pillar = simulated.Env.Pillar
	}
	return r
}

// Err returns the faults so far.
func (r *Rendering) Err() error { return diag.Distinct(r.Secrets.Error(r.faults.Err())) }

// Warnings returns the faults of the pillar that its settings let pass.
func (r *Rendering) Warnings() error {
	var warnings diag.List
	for _, warning := range r.Node.Warnings {
		warnings.Add(warning)
	}
	return r.Secrets.Error(warnings.Err())
}

// Compile renders the named SLS files or, with none, all of the node's, or else a checkout's formula. It does
// nothing without a pillar.
func (r *Rendering) Compile(ctx context.Context, sls []string) {
	if r.Pillar == nil {
		return
	}
	defer r.Close()
	r.Subject.SLS = sls
	err := r.Node.Compile(ctx)
	if r.Idle() && r.project.Checkout != "" {
		r.Subject.SLS = r.project.Formula()
		if len(r.Subject.SLS) > 0 {
			err = r.Node.Compile(ctx)
		} else {
			err = errors.New("no directory of the formula has an init.sls; name an SLS")
		}
	}
	r.faults.Add(err)
	r.States, r.Compiled = r.Job.Chunks(), err == nil
	if !r.Compiled {
		return
	}
	// A state that gosalt cannot run can still be shown and compared.
	for _, fault := range diag.Split(r.Job.Faults()) {
		if !errors.Is(fault, args.ErrUnsupported) {
			r.faults.Add(fault)
		}
	}
}

// CompileWithin compiles as much of the node's own states as lies within the given formulas or SLS
// files, and reports whether that is any.
func (r *Rendering) CompileWithin(ctx context.Context, limits []string) bool {
	if r.Pillar == nil || len(limits) == 0 {
		r.Compile(ctx, nil)
		return true
	}
	wanted, err := r.Wanted(ctx, nil)
	if err != nil {
		r.faults.Add(err)
		r.TopErr = err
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
	r.Compiled = true
	if len(sls) > 0 {
		r.Compile(ctx, sls)
	}
	return len(sls) > 0
}

// Apply runs the states that did compile on the simulated node, and collects its files.
func (r *Rendering) Apply(ctx context.Context) {
	if len(r.States) == 0 {
		return
	}
	defer r.Close()
	files := &collector{Rendering: r, ctx: ctx, unwritten: map[host.Path]*File{}}
	r.faults.Add(r.Node.Apply(ctx, files).Err)
	r.Files = files.collect()
	r.Inputs = r.collectInputs(ctx)
	r.Subject.Watch.Unseen(r.learnSecrets)
}

// Adopt stands in for Compile and Apply, where the node's other version is known to run just the same.
func (r *Rendering) Adopt(other *Rendering) {
	r.Files = other.Files
	r.learnSecrets()
}

// Failures returns the states that failed by a fault of their own.
func (r *Rendering) Failures() []*engine.Result {
	if r.Outcome == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Outcome.Results), func(result *engine.Result) bool {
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
