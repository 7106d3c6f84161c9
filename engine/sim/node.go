// Package sim runs a project's nodes on simulated machines: without root, a process or a socket. Every
// offline command stands on it.
//
// Start makes a Node of a Subject, which then compiles and applies its states. A Rendering also keeps the
// files that they write. Each works through many nodes on all cores.
package sim

import (
	"cmp"
	"context"
	"path"

	"gosalt/engine/project"
	"gosalt/engine/sim/profile"
	"gosalt/states"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/engine/node"
	"gosalt/internal/diag"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/minion/master"
	"gosalt/internal/minion/secret"
	"gosalt/internal/minion/topfile"
	"gosalt/internal/source/fileroots"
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
	// PillarRoots, if set, replace the project's.
	PillarRoots *fileroots.Roots
	// Top, a top file's data, and then SLS are what to apply; by default what the top file and the node's applications name.
	Top *value.Dict
	SLS []string
	// Without are the SLS files that are not to be rendered.
	Without []string
	// Profile chooses the system, and adds to it.
	Profile profile.Profile

	// Orchestrates makes the subject the controller of the project's nodes, which are simulated too.
	Orchestrates bool
	// Piece marks an SLS that is tried by itself, although it may be meant to run along with others.
	Piece bool
	// Tried is that SLS in a checkout. Unreached says that no pillar there leads to it, so that it may need another.
	Tried     string
	Unreached bool
	// Sample marks a node whose name is made up to fit a rule of class_mapping.
	Sample bool
	// Renderer, if set, wraps the project's.
	Renderer func(minion.Renderer) minion.Renderer
	// Secrets, if set, are those of an earlier run of the subject, which this one adds to.
	Secrets *secret.Set
	// Watch, if set, is told what the subject reads.
	Watch *Watch
	// Among, if set, narrows an orchestration.
	Among *Among
}

func (s Subject) String() string {
	if len(s.PillarFiles) > 0 {
		return cmp.Or(s.Name, s.Node, path.Base(s.PillarFiles[0]))
	}
	return cmp.Or(s.Name, s.Node, anonymous)
}

// Node is a subject on its own simulated machine, which shares nothing that it can change with any other.
// Nothing in it is masked: pass what is printed through Secrets. With Python allowed, end it with Close.
type Node struct {
	// Node has the pillar in Env.Pillar, the machine in Host(), and what was made up in Guesses().
	*node.Node
	// Machine is that host, with all that has been written to it.
	Machine *overlay.Overlay
	Subject Subject
	// Program and Job are set by Compile, and Outcome by Apply.
	Program *low.Program
	Job     *engine.Job
	Outcome *engine.Outcome
	// Broken maps each SLS that Compile could not read to why not, and TopErr is why it may not know of all. Neither is masked.
	Broken map[string]error
	TopErr error

	// idle is set if nothing gives the node an SLS.
	idle bool
	// compileErr is what Compile returned.
	compileErr error
}

// Start makes the node and loads its pillar. The Node is nil only if the profile is at fault.
func Start(ctx context.Context, project *project.Project, subject Subject) (*Node, error) {
	own := project.WithPillar(func(sources *pillar.Sources) {
		if subject.Node == "" && len(project.Names()) > 0 {
			sources.Models = nil
		}
		if subject.PillarRoots != nil {
			sources.Roots = subject.PillarRoots
		}
		for _, file := range subject.PillarFiles {
			sources.Files = append(sources.Files, project.PillarFile(file))
		}
	})
	if subject.Watch != nil {
		subject.Watch.attach(own)
	}
	id := cmp.Or(subject.Node, project.Config.ID, anonymous)
	options := node.Options{Renderer: subject.Renderer, Secrets: subject.Secrets}
	if subject.Orchestrates {
		id = master.ID
		options.Fleet = newFleet(project, subject)
	}
	simulated, machine, err := own.SimulateOn(ctx, id, subject.Profile, options)
	if err != nil {
		return nil, err
	}
	err = simulated.LoadPillar(ctx, subject.Pillar)
	return &Node{Node: simulated, Machine: machine, Subject: subject}, simulated.Secrets().Error(err)
}

// Again returns the node as the next run would find it, before its pillar is loaded.
func (n *Node) Again(ctx context.Context) *Node {
	return &Node{Node: n.Node.Again(ctx), Machine: n.Machine, Subject: n.Subject}
}

// Compile renders the states and decodes their arguments. With an error, Job still holds all that could be read.
// A node without states has an empty Job.
func (n *Node) Compile(ctx context.Context) error {
	names, topErr := n.wanted(ctx)
	n.idle = len(names) == 0 && topErr == nil
	source, loadErr := high.Salvage(ctx, n.Env, names, n.Subject.Without)
	n.Broken = source.Broken
	n.TopErr = topErr
	program, linkErr := low.Compile(source)
	n.Program = program
	n.Job = n.Prepare(ctx, program, program.Chunks)
	var faults diag.List
	for _, err := range []error{topErr, loadErr, linkErr, ctx.Err()} {
		faults.Add(err)
	}
	n.compileErr = n.Secrets().Error(diag.Distinct(faults.Err()))
	return n.compileErr
}

func (n *Node) wanted(ctx context.Context) ([]topfile.Name, error) {
	if n.Subject.Top == nil {
		return n.Wanted(ctx, n.Subject.SLS)
	}
	names, err := topfile.MatchData(n.Env, n.Subject.Top)
	return append(names, n.Named(n.Subject.SLS)...), err
}

// Idle reports whether Compile found nothing that gives the node an SLS.
func (n *Node) Idle() bool { return n.idle }

// Apply runs the Job on the node as the last Apply left it. observer may be nil.
func (n *Node) Apply(ctx context.Context, observer engine.Observer) *engine.Outcome {
	n.Outcome = n.Rehearse(ctx, n.Job, observer)
	return n.Outcome
}

// StateEnv returns the surroundings of one of the job's states, for asking it outside its turn.
func (n *Node) StateEnv(state engine.Decoded) *states.Env {
	env := n.Env.In(state.Env).In(state.Saltenv)
	return &states.Env{Env: env, Journal: journal.Open(env.Config.StateDir()), Declaration: state.Declaration}
}
