// Package check tries a project's formulas and model on simulated nodes: without root, a process or a
// socket, and on any afero.Fs.
package check

import (
	"cmp"
	"context"
	"path"
	"slices"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/engine/node"
	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/pillar"
)

// anonymous is the name of a node that stands for a pillar.
const anonymous = "minion"

// Subject is one thing to simulate: a node of the model, a pillar, or both.
type Subject struct {
	// Name is what reports call it; by default the Node.
	Name string
	// Node is the node's name. Without one, the project's model is left out.
	Node string
	// PillarFiles, which are paths of the project's Fs, and then Pillar are merged over the node's pillar.
	PillarFiles []string
	Pillar      *value.Dict
	// SLS is what to apply; by default what the top file and the node's applications name.
	SLS []string
	// Profile chooses the system, and adds to it.
	Profile node.Profile

	// piece marks an SLS that is tried by itself, although it may be meant to run along with others.
	piece bool
}

func (s Subject) String() string {
	if len(s.PillarFiles) > 0 {
		return cmp.Or(s.Name, s.Node, path.Base(s.PillarFiles[0]))
	}
	return cmp.Or(s.Name, s.Node, anonymous)
}

// Run is a subject on its own simulated node, which shares nothing that it can change with any other.
// Nothing in it is masked: pass what is printed through Node.Secrets. With Python allowed, end it with Node.Close.
type Run struct {
	Subject Subject
	// Node has the pillar in Env.Pillar, the machine in Host(), and what was made up in Guesses().
	Node *node.Node
	// Job is set by Compile, and Outcome by Apply.
	Job     *engine.Job
	Outcome *engine.Outcome

	program *low.Program
	// idle is set if nothing gives the node an SLS.
	idle bool
}

// Start makes the node and loads its pillar. The Run is nil only if the profile is at fault.
func Start(ctx context.Context, project *node.Project, subject Subject) (*Run, error) {
	own, sources := *project, *project.Pillar
	own.Pillar, sources.Files = &sources, slices.Clip(sources.Files)
	if subject.Node == "" && len(project.Names()) > 0 {
		sources.Models = nil
	}
	for _, file := range subject.PillarFiles {
		sources.Files = append(sources.Files, pillar.FileAt(project.Fs, file))
	}
	simulated, err := own.Simulate(ctx, cmp.Or(subject.Node, project.Config.ID, anonymous), subject.Profile)
	if err != nil {
		return nil, err
	}
	err = simulated.LoadPillar(ctx, subject.Pillar)
	return &Run{Subject: subject, Node: simulated}, simulated.Secrets().Error(err)
}

// Compile renders the states and decodes their arguments. With an error, Job still holds all that could be read.
// A node without states has an empty Job.
func (r *Run) Compile(ctx context.Context) error {
	names, topErr := r.Node.Wanted(ctx, r.Subject.SLS)
	r.idle = len(names) == 0 && topErr == nil
	source, loadErr := high.Load(ctx, r.Node.Env, names)
	program, linkErr := low.Compile(source)
	r.program, r.Job = program, r.Node.Prepare(program, program.Chunks)
	var faults diag.List
	for _, err := range []error{topErr, loadErr, linkErr, ctx.Err()} {
		faults.Add(err)
	}
	return r.Node.Secrets().Error(diag.Distinct(faults.Err()))
}

// Idle reports whether Compile found nothing that gives the node an SLS.
func (r *Run) Idle() bool { return r.idle }

// Apply runs the Job on the node as the last Apply left it. observer may be nil.
func (r *Run) Apply(ctx context.Context, observer engine.Observer) *engine.Outcome {
	r.Outcome = r.Node.Rehearse(ctx, r.Job, observer)
	return r.Outcome
}
