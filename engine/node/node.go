// Package node is one machine of a project, in one mode: its grains, its pillar, and the runs of its states.
//
// A Site is what the nodes of a project share, and package project opens one. New puts a node on a host,
// which alone says whether runs are real, previews or offline. Job loads the pillar and compiles the states,
// and Run applies them under the lock, with the journal brought up to date and the secrets masked.
package node

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"gosalt/engine"
	"gosalt/engine/pybridge"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
	"gosalt/internal/minion/grains"
	"gosalt/internal/minion/master"
	"gosalt/internal/minion/mine"
	"gosalt/internal/minion/peer"
	"gosalt/internal/minion/python/sandbox"
	"gosalt/internal/minion/secret"
	"gosalt/internal/minion/vault"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/modules"
	grainsfunctions "gosalt/modules/grains"
	"gosalt/pillar"
	"gosalt/pillar/reclass/storage"
)

// Site is what the nodes of a project share. It is safe for concurrent use.
type Site struct {
	Config    *config.Config
	Files     *fileroots.Roots
	Pillar    *pillar.Sources
	Renderer  minion.Renderer
	States    *pybridge.States
	Functions modules.Table
	// Grains are the static ones.
	Grains *value.Dict
	// Mine answers mine.get for other nodes.
	Mine mine.Source
	// Vault is never asked by a simulated node.
	Vault *vault.Server
	Log   *slog.Logger
	// ShowSecrets turns masking off.
	ShowSecrets bool
	// Sandbox is where simulated nodes run the formulas' own Python. Without one they run none.
	Sandbox *sandbox.Sandbox
}

// Options are what one node has of its own. The zero Options are a node as its site describes it.
type Options struct {
	// Grains, if set, stand for all that would be detected, and Static for the site's.
	Grains, Static *value.Dict
	// Insisted are those of Static that go before the grains which the pillar plans for a simulated node.
	Insisted *value.Dict
	// Mine replaces the site's.
	Mine mine.Source
	// Peers reaches other nodes.
	Peers peer.Network
	// Fleet makes the node the controller of an orchestration.
	Fleet master.Fleet
	// Orchestrated marks a simulated node whose runs are the steps of one orchestration.
	Orchestrated bool
	// Configure changes the node's copy of the settings.
	Configure func(*config.Config)
	// Image is the fresh machine beneath a simulated node.
	Image *image.Image
	// Answers stand in for its functions.
	Answers pybridge.Answers
	// Keys is the machine that decrypts; by default the node's own.
	Keys host.View
	// LenientKeys lets a stand-in take the place of what they do not open.
	LenientKeys bool
	// Vault replaces the site's.
	Vault vault.Source
	// Secrets are known from elsewhere, and masked too. The node adds to them.
	Secrets *secret.Set
	// Renderer wraps the site's.
	Renderer func(minion.Renderer) minion.Renderer
	// Observer follows the runs that state.* functions start.
	Observer engine.Observer
	// Guard, if set, can have a run taken back.
	Guard Guard
}

// Node is one machine with its grains and pillar.
type Node struct {
	Site *Site
	Env  *minion.Env
	// Applications come from the node's reclass classes, with its pillar.
	Applications []string
	// Warnings are faults of the pillar that its settings let pass.
	Warnings []*diag.Error

	*session
	override *value.Dict
	listedAt map[string]diag.Pos
}

// session is what a node shares with the runs that its templates and states start.
type session struct {
	options            Options
	functions          *pybridge.Functions
	hasPillar, running bool
}

// caller lets Within find the node from its Env.
type caller struct {
	*pybridge.Functions
	node *Node
}

// New returns the named node on the machine h, without its pillar yet. End it with Close.
func New(ctx context.Context, site *Site, id string, h host.Host, options Options) *Node {
	settings := site.Config.ForNode(id)
	if options.Configure != nil {
		options.Configure(settings)
	}
	n := &Node{Site: site, session: &session{options: options}}
	n.functions = pybridge.NewFunctions(ctx, pybridge.Options{
		Builtin: site.Functions, States: site.States, Answers: options.Answers,
		Forbidden: h.RunMode().IsOffline() && site.Sandbox == nil, Sandbox: site.Sandbox,
		Refused: n.notePython, Env: func() *minion.Env { return n.Env },
	})
	env := &minion.Env{
		Config: settings, Files: site.Files, Saltenv: cmp.Or(settings.Saltenv, "base"), Pillar: value.NewDict(),
		Renderer: site.Renderer, Functions: caller{n.functions, n}, Mine: cmp.Or(options.Mine, site.Mine), Memory: &minion.Memory{},
		Keyring: newKeyring(site, settings, h, options), Vault: vaultOf(site, h, options),
	}
	env.ShowSecrets = site.ShowSecrets
	env.Peers = options.Peers
	env.Fleet = options.Fleet
	env.PillarFiles = site.Pillar.Roots
	if options.Renderer != nil {
		env.Renderer = options.Renderer(site.Renderer)
	}
	n.Env = env.On(offerSaltCall(h, settings))
	n.Env.Grains = n.newGrains(ctx)
	n.Env.Log = slog.New(maskingHandler{site.Log.Handler(), n.Secrets()})
	return n
}

// Within returns the node for a run that a template, a state or a command line of env's node starts.
// It is on env's machine, so a run within a preview is a preview. configure changes its copy of the settings.
func Within(env *minion.Env, configure func(*config.Config)) *Node {
	outer := env.Functions.(caller).node
	own := *env
	own.Config = env.Config.ForNode(env.Config.ID)
	configure(own.Config)
	if own.Config.Saltenv != env.Config.Saltenv {
		own.Saltenv = own.Config.Saltenv
	}
	return &Node{Site: outer.Site, Env: &own, session: outer.session}
}

// Again returns the node as the next run would find it: on the same machine, without its pillar yet.
func (n *Node) Again(ctx context.Context) *Node {
	options := n.options
	options.Renderer = nil
	options.Secrets = n.Env.Keyring.Secrets
	// A real node would read the grains that the run has stored from its disk.
	options.Grains = n.Env.Grains
	return New(ctx, n.Site, n.Env.Config.ID, n.Host(), options)
}

// Close ends the node's child python3, if it has one. That also ends when gosalt does.
func (n *Node) Close() { n.functions.Close() }

// Host returns the node's machine.
func (n *Node) Host() host.Host { return n.Env.Host() }

// Image returns the fresh machine beneath a simulated node, and nil for any other.
func (n *Node) Image() *image.Image { return n.options.Image }

// Observer returns what follows the runs of state.* functions. It may be nil.
func (n *Node) Observer() engine.Observer { return n.options.Observer }

// Guesses lists what a simulated node had to make up so far, in order and with repeats. Those that a
// step rests on are the ones that it adds.
func (n *Node) Guesses() []image.Guess {
	if n.Image() == nil {
		return nil
	}
	return n.Image().Guesses()
}

func (n *Node) notePython(request string) {
	if n.Image() != nil {
		n.Image().Guess(image.Guess{Kind: image.NoPython, What: request})
	}
}

// Preview moves the node onto an overlay. Nothing that it does from then on, its templates included,
// reaches the machine.
func (n *Node) Preview() {
	if !n.Host().RunMode().IsPreview() {
		n.Env = n.Env.On(overlay.New(n.Host(), overlay.Options{Preview: true}))
	}
	n.Env.Config.Opts.With("test", value.Bool(true))
}

// PreviewIfTold makes the node a preview if test is set in its settings, grains or pillar, as in Salt.
func (n *Node) PreviewIfTold() {
	told := value.Value(value.Bool(true))
	if n.Env.Config.Test || slices.Contains([]value.Value{n.Env.Pillar.Field("test"), n.Site.Pillar.Set.Field("test"), n.Env.Grains.Field("test")}, told) {
		n.Preview()
	}
}

// HasPillar reports whether the node, or one that it runs within, has loaded its pillar.
func (n *Node) HasPillar() bool { return n.hasPillar }

// LoadPillar gives the node its pillar, with override merged over it.
func (n *Node) LoadPillar(ctx context.Context, override *value.Dict) error {
	loaded, err := n.Site.Pillar.Load(ctx, n.Env, override)
	n.Env.Pillar = loaded.Data
	if n.takePlannedGrains(ctx) {
		n.Env.Pillar = value.NewDict()
		loaded, err = n.Site.Pillar.Load(ctx, n.Env, override)
		n.Env.Pillar = loaded.Data
	}
	n.Applications = loaded.Applications
	n.Warnings = loaded.Warnings
	n.listedAt = loaded.ListedAt
	n.override = override
	n.hasPillar = true
	if err == nil && n.Host().RunMode().IsReal() {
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

// newGrains returns the node's lazy grains: static ones over the formulas' _grains over detected ones.
func (n *Node) newGrains(ctx context.Context) *value.Dict {
	if n.options.Grains != nil {
		return n.options.Grains
	}
	return grains.New(ctx, n.Env.Config, n.Host(), cmp.Or(n.options.Static, n.Site.Grains), n.functions.CustomGrains())
}

func (n *Node) reload(ctx context.Context, reloadGrains, reloadPillar bool) error {
	if reloadGrains {
		n.Env.Grains = n.newGrains(ctx)
		grainsfunctions.Restore(n.Env)
	}
	if !reloadPillar {
		return nil
	}
	n.Site.Pillar.Roots.Forget()
	return n.LoadPillar(ctx, n.override)
}
