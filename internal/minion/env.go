// Package minion is what running code can reach: a node's settings, data, sources and machine.
//
// All of that is an Env. Its Caller and Renderer cut the cycle between templates and functions. Look keeps an
// answer until the machine changes, and Remember keeps a family's own data for the run.
package minion

import (
	"context"
	"iter"
	"log/slog"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/master"
	"gosalt/internal/minion/mine"
	"gosalt/internal/minion/peer"
	"gosalt/internal/minion/secret"
	"gosalt/internal/minion/vault"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// Env is one node, as templates, states and execution functions see it. One goroutine uses it at a time.
type Env struct {
	Config *config.Config
	// Files serves salt:// paths and imports. While pillar renders, it is the pillar roots.
	Files *fileroots.Roots
	// PillarFiles is always the pillar roots.
	PillarFiles *fileroots.Roots
	// Saltenv is the environment of the SLS or state at hand.
	Saltenv string
	// Runas is the user that the state at hand gives its commands, unless they name their own.
	Runas string
	// Grains and Pillar belong to this run, since templates change them. Grains is lazy.
	Grains, Pillar *value.Dict
	Renderer       Renderer
	Functions      Caller
	Log            *slog.Logger
	// Keyring decrypts, and knows the secrets that output must mask.
	Keyring *secret.Keyring
	// ShowSecrets says that the user asked to see them, and the values in private files too.
	ShowSecrets bool
	// Mine answers mine.get for other nodes. It may be nil.
	Mine mine.Source
	// Vault answers AskVault.
	Vault vault.Source
	// Peers reaches other nodes, for CallPeer. It is nil outside a fleet.
	Peers peer.Network
	// Fleet is set only on the controller of an orchestration.
	Fleet master.Fleet
	// Memory lasts for the run; see Remember.
	Memory *Memory

	machine host.Host
	// seen is machine without what only watches it.
	seen host.View
}

// Caller runs execution functions by name.
type Caller interface {
	Call(ctx context.Context, env *Env, h host.Host, name string, arguments value.Args) (value.Value, error)
	Has(name string) bool
	Names() iter.Seq[string]
}

// Renderer turns templates into text or data. It is safe for concurrent use, by many nodes.
type Renderer interface {
	// Data runs the pipeline of the template's #! line, or else its Pipeline, or else the configured
	// one. A pipeline that ends in text gives a Str. YAML or JSON that is empty gives an empty mapping.
	Data(context.Context, *Env, Template) (value.Value, error)
	// Text renders a file template with the engine that Pipeline names, such as jinja.
	Text(context.Context, *Env, Template) (*diag.Source, error)
}

// Template is something to render.
type Template struct {
	// Source keys the cache of parsed templates by its address.
	Source *diag.Source
	// Path is relative to the roots, for tpldir and relative imports. It is empty for text from elsewhere.
	Path string
	// FullPath is the variable tplpath.
	FullPath string
	// SLS is the dotted name, for an SLS file.
	SLS      string
	Pipeline string
	// Variables are added to Salt's own.
	Variables *value.Dict
}

// TemplateOf reads a file of the roots.
func TemplateOf(file *fileroots.File) (Template, error) {
	source, err := file.Source()
	return Template{Source: source, Path: file.Path, FullPath: file.FullPath()}, err
}

// On returns a copy of e for the machine h.
func (e *Env) On(h host.Host) *Env {
	clone := *e
	if h != e.machine {
		clone.machine = h
		clone.seen = h
	}
	return &clone
}

// Aside is On for a preview within a run, which must not learn what the preview notes.
func (e *Env) Aside(h host.Host) *Env {
	aside := e.On(h)
	aside.Memory = &Memory{}
	return aside
}

// Through is On for a host that only watches e's own, so that both share their looks.
func (e *Env) Through(h host.Host) *Env {
	clone := *e
	clone.machine = h
	return &clone
}

// In returns e for another environment.
func (e *Env) In(saltenv string) *Env {
	if saltenv == "" || saltenv == e.Saltenv {
		return e
	}
	clone := *e
	clone.Saltenv = saltenv
	return &clone
}

// OwnFile returns the file of the state or pillar roots that lies at an absolute path, or nil.
func (e *Env) OwnFile(absolute string) *fileroots.File {
	file := e.Files.At(absolute)
	if file == nil && e.PillarFiles != nil {
		return e.PillarFiles.At(absolute)
	}
	return file
}

// View returns the machine, for reading.
func (e *Env) View() host.View { return e.machine }

// Host returns the machine, for running states on it.
func (e *Env) Host() host.Host { return e.machine }

// Query runs an execution function for a template or a guard. The commands that its author wrote are
// probes: they run in a preview too, as in Salt. All else that it changes, a preview only remembers.
func (e *Env) Query(ctx context.Context, name string, arguments value.Args) (value.Value, error) {
	return e.Functions.Call(ctx, e, probing{e.machine, e.Memory}, name, arguments)
}

// Call runs an execution function as an effect on h.
func (e *Env) Call(ctx context.Context, h host.Host, name string, arguments value.Args) (value.Value, error) {
	return e.Functions.Call(ctx, e.On(h), h, name, arguments)
}

// RenderSLS renders a file of the roots to data.
func (e *Env) RenderSLS(ctx context.Context, file *fileroots.File, sls string, variables *value.Dict) (value.Value, error) {
	template, err := TemplateOf(file)
	if err != nil {
		return nil, err
	}
	template.SLS, template.Variables = sls, variables
	return e.Renderer.Data(ctx, e, template)
}
