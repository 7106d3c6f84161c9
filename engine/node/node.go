package node

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/linux"
	"gosalt/internal/host/overlay"
	"gosalt/internal/journal"
	"gosalt/internal/minion"
	"gosalt/internal/topfile"
	"gosalt/internal/value"
	grainsfunctions "gosalt/modules/grains"
	"gosalt/pillar/reclass/storage"
)

// ErrNoStates means that a node has nothing to apply.
var ErrNoStates = errors.New("no top file or application")

// Node is one machine with its grains and pillar.
type Node struct {
	Env *minion.Env
	// Applications come from the node's reclass classes, with its pillar.
	Applications []string
	// Warnings are faults of the pillar that its settings let pass.
	Warnings []*diag.Error
	// Image is the fresh machine beneath a simulated node, and nil for any other.
	Image *image.Image

	project  *Project
	host     host.Host
	preview  bool
	override *value.Dict
	listedAt map[string]diag.Pos
	// retcode is the status of a state.* function.
	retcode minion.Retcode
	// showsLowstate is set for state.show_lowstate.
	showsLowstate bool
}

// Node returns the named node on the machine h, without its pillar yet.
func (p *Project) Node(ctx context.Context, id string, h host.Host) *Node {
	settings := p.Config.ForNode(id)
	env := &minion.Env{
		Config: settings, Files: p.Files, Saltenv: cmp.Or(settings.Saltenv, "base"),
		Pillar:   value.NewDict(),
		Renderer: p.renderer, Keyring: newKeyring(settings, h), Mine: p.Mine, Memory: &minion.Memory{},
	}
	n := &Node{Env: env.On(h), project: p, host: h}
	n.Env.Functions, n.Env.Grains = p.newFunctionLibrary(ctx, n), n.newGrains(ctx)
	n.Env.Log = slog.New(maskingHandler{p.Log.Handler(), n.Secrets()})
	return n
}

// ThisMachine returns the machine that gosalt runs on.
func (p *Project) ThisMachine() *linux.Host {
	return linux.New(linux.Options{CacheDir: p.Config.CacheDir()})
}

// Host returns the node's machine.
func (n *Node) Host() host.Host { return n.host }

// Preview moves the node onto an overlay. Nothing that it does from then on, its templates included,
// reaches the machine.
func (n *Node) Preview() {
	base := host.View(n.host)
	if machine, ok := n.host.(*linux.Host); ok {
		base = machine.ReadOnly()
	}
	n.host, n.preview = overlay.New(base), true
	n.Env = n.Env.On(n.host)
	n.Env.Config.Opts.With("test", value.Bool(true))
}

// LoadPillar gives the node its pillar, with override merged over it.
func (n *Node) LoadPillar(ctx context.Context, override *value.Dict) error {
	loaded, err := n.project.Pillar.Load(ctx, n.Env, override)
	n.Env.Pillar, n.Applications, n.Warnings, n.override = loaded.Data, loaded.Applications, loaded.Warnings, override
	n.listedAt, minion.Remember[session](n.Env).hasPillar = loaded.ListedAt, true
	if _, isReal := n.host.(*linux.Host); isReal && err == nil {
		return n.UnknownFact()
	}
	return err
}

// UnknownFact returns the faults of a classified node whose pillar has a mark in the place of an address.
// That may do for a look at the node, but must not reach a real one.
func (n *Node) UnknownFact() error {
	var faults diag.List
	for _, warning := range n.Warnings {
		if errors.Is(warning, storage.ErrUnknownFact) {
			faults.Add(warning)
		}
	}
	return faults.Err()
}

// session is what the functions of one command share.
type session struct {
	hasPillar, running bool
}

// Top returns the SLS files that the top files give the node.
func (n *Node) Top(ctx context.Context) ([]topfile.Name, error) {
	settings := n.Env.Config
	request := topfile.Request{Envs: n.Env.Files.Envs(), Only: settings.Saltenv, Strategy: topfile.Strategy(settings.TopMergeStrategy)}
	if only := cmp.Or(settings.Saltenv, settings.StateTopSaltenv); only != "" {
		request.Envs = []string{only}
	} else if len(settings.EnvOrder) > 0 {
		request.Envs = settings.EnvOrder
	}
	return topfile.Match(ctx, n.Env, request)
}

// Named returns SLS names in the node's environment.
func (n *Node) Named(sls []string) []topfile.Name {
	names := make([]topfile.Name, len(sls))
	for i, name := range sls {
		names[i] = topfile.Name{Env: n.Env.Saltenv, SLS: name}
	}
	return names
}

// Wanted returns the named SLS files or, with none, those of the top file and the node's applications.
func (n *Node) Wanted(ctx context.Context, sls []string) ([]topfile.Name, error) {
	if len(sls) > 0 {
		return n.Named(sls), nil
	}
	names, err := n.Top(ctx)
	for _, application := range n.Named(n.Applications) {
		application.Pos = n.listedAt[application.SLS]
		names = append(names, application)
	}
	return topfile.Distinct(names), err
}

// Compile renders SLS files and links their states.
func (n *Node) Compile(ctx context.Context, names []topfile.Name, exclusions ...value.Value) (*low.Program, error) {
	source, err := high.Load(ctx, n.Env, names)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, diag.Distinct(err)
	}
	source.Exclude(exclusions...)
	source.RepeatReversed = n.showsLowstate
	return low.Compile(source)
}

// Job loads the pillar, and prepares the Wanted states.
func (n *Node) Job(ctx context.Context, sls []string) (*engine.Job, error) {
	if err := n.LoadPillar(ctx, nil); err != nil {
		return nil, err
	}
	names, err := n.Wanted(ctx, sls)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, diag.Errorf(diag.Pos{}, "%w gives %s any states", ErrNoStates, n.Env.Config.ID).Note("name an SLS on the command line")
	}
	program, err := n.Compile(ctx, names)
	if err != nil {
		return nil, err
	}
	return n.Prepare(program, program.Chunks), nil
}

// Prepare decodes the roots of a program, and what they require.
func (n *Node) Prepare(program *low.Program, roots []*low.Chunk) *engine.Job {
	return engine.Prepare(program, roots, n.project.States)
}

// Run applies a job, and returns what it did with the secrets masked. observer may be nil.
func (n *Node) Run(ctx context.Context, job *engine.Job, coverage Coverage, observer engine.Observer) *engine.Outcome {
	options := engine.Options{
		Env: n.Env, Host: n.host, Journal: journal.Open(n.Env.Config.StateDir()), Preview: n.preview, Reload: n.reload,
	}
	if observer != nil {
		options.Observer = maskingObserver{observer, n.Secrets()}
	}
	machine, isReal := n.host.(*linux.Host)
	if simulated, ok := n.host.(*overlay.Overlay); ok {
		options.Simulation = simulated
	} else if isReal {
		options.Flush = machine.Flush
		release, err := n.lock(ctx, machine)
		if err != nil {
			return &engine.Outcome{Err: err}
		}
		defer release()
	}
	outcome := job.Run(ctx, options)
	// An interrupted run is recorded too.
	err := n.record(context.WithoutCancel(ctx), options.Journal, job, coverage, outcome, isReal)
	if isReal {
		outcome.Err = errors.Join(outcome.Err, err, machine.Flush())
	} else if !errors.Is(err, fs.ErrPermission) {
		outcome.Err = errors.Join(outcome.Err, err)
	}
	return outcome.Masked(n.Secrets())
}

const needsRoot = "run as root, or set root_dir to a folder of your own, or preview with --test or --offline"

// lock keeps other runs out. A run that a state starts is part of this one.
func (n *Node) lock(ctx context.Context, machine *linux.Host) (release func(), err error) {
	current := minion.Remember[session](n.Env)
	if current.running {
		return func() {}, nil
	}
	dir := n.Env.Config.StateDir()
	if err := journal.MakeDir(machine, dir); err != nil {
		return nil, diag.Errorf(diag.Pos{}, "cannot create the journal: %w", err).Note(needsRoot)
	}
	unlock, err := machine.Lock(ctx, dir.Join("lock"))
	if errors.Is(err, fs.ErrPermission) {
		err = diag.Errorf(diag.Pos{}, "%w", err).Note(needsRoot)
	}
	current.running = err == nil
	return func() {
		current.running = false
		unlock()
	}, err
}

func (n *Node) reload(ctx context.Context, reloadGrains, reloadPillar bool) error {
	if reloadGrains {
		n.Env.Grains = n.newGrains(ctx)
		grainsfunctions.Restore(n.Env)
	}
	if !reloadPillar {
		return nil
	}
	n.project.Pillar.Roots.Forget()
	return n.LoadPillar(ctx, n.override)
}
