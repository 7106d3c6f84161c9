package selinux

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/kit/record"
)

// Module is a part of the policy.
type Module struct {
	Disabled bool `json:"disabled,omitempty"`
	// Stock marks one that only the distribution has installed, which semodule does not remove.
	Stock bool `json:"stock,omitempty"`
}

func Modules() record.Kind[Module] {
	return record.Kind[Module]{Name: "SELinux module", List: listModules}
}

func listModules(ctx context.Context, env *minion.Env) (map[string]Module, error) {
	listing, err := tool.Ask(ctx, env.View(), command("semodule", "--list-modules=full"))
	return parseModules(listing), err
}

// parseModules reads lines of priority, name, language and perhaps "disabled". A name may have several priorities.
func parseModules(listing string) map[string]Module {
	const ownPriority = "400"
	all := map[string]Module{}
	for line := range strings.Lines(listing) {
		words := strings.Fields(line)
		if len(words) < 3 {
			continue
		}
		old, known := all[words[1]]
		all[words[1]] = Module{Disabled: len(words) > 3, Stock: words[0] != ownPriority && (!known || old.Stock)}
	}
	return all
}

func (m Module) describe() *value.Dict {
	return value.NewDict().With("Enabled", value.Bool(!m.Disabled)).With("Version", value.None)
}

// Enabled is the state that a module is to have.
type Enabled bool

func (e *Enabled) DecodeArg(given value.Value) error {
	switch word := strings.ToLower(value.Text(given)); word {
	case "enabled", "disabled":
		*e = word == "enabled"
		return nil
	}
	return args.Decode((*bool)(e), given)
}

// Switch enables or disables a module.
func (m Module) Switch(ctx context.Context, h host.Host, name Name, enabled Enabled) error {
	keepDisabledModules(ctx, h)
	m.Disabled = !bool(enabled)
	option := map[Enabled]string{true: "--enable=", false: "--disable="}[enabled]
	return Modules().Become(ctx, h, map[string]*Module{string(name): &m}, running("semodule", option+string(name)))
}

// RemoveModule removes the module that semodule has installed under a name.
func RemoveModule(ctx context.Context, h host.Host, name Name) error {
	host.KeepLost(ctx, h, Modules().Thing(string(name)), host.NotKept)
	return Modules().Become(ctx, h, map[string]*Module{string(name): nil}, running("semodule", "--remove="+string(name)))
}

// Package is the file of a module. semodule keeps no trace of the file that it was given, so gosalt keeps a copy.
type Package struct {
	Name    Name
	content host.Content
	copy    host.Path
}

// OpenPackage reads a .pp or .cil file. The module has the file's name.
func OpenPackage(ctx context.Context, env *minion.Env, location string) (Package, error) {
	file, _, _ := strings.Cut(location, "?")
	file = path.Base(file)
	var opened Package
	stem := strings.TrimSuffix(file, ".bz2")
	err := opened.Name.DecodeArg(value.Str(strings.TrimSuffix(stem, path.Ext(stem))))
	if err != nil || path.Ext(stem) == "" {
		return opened, errors.New("the file of a module is named after it, and ends in .pp or .cil")
	}
	content, err := cp.Fetch(ctx, env, location)
	opened.content = content
	opened.copy = env.Config.StateDir().Join("selinux").Join(file)
	return opened, err
}

// WasInstalled reports whether this is the file that gosalt last installed under its name.
func (p Package) WasInstalled(view host.View) (bool, error) {
	last, err := view.Content(p.copy)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return host.SameContent(last, p.content)
}

// Install installs or replaces the module, which stays disabled if it was.
func (p Package) Install(ctx context.Context, h host.Host, old Module) error {
	staged := p.copy.Dir().Join("new").Join(p.copy.Base())
	if err := journal.MakeDir(h, staged.Dir()); err != nil {
		return err
	}
	if err := h.PutFile(staged, p.content, host.Attrs{}); err != nil {
		return err
	}
	host.KeepLost(ctx, h, Modules().Thing(string(p.Name)), host.NotKept)
	installed := map[string]*Module{string(p.Name): {Disabled: old.Disabled}}
	if err := Modules().Become(ctx, h, installed, running("semodule", "--install="+string(staged))); err != nil {
		return errors.Join(err, h.Remove(staged))
	}
	return h.Rename(staged, p.copy)
}

type listModulesCall struct{}

func (listModulesCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return describeAll(ctx, env.On(h), Modules())
}

type moduleName struct {
	Name Name `salt:"module,required" doc:"The module."`
}

type getModuleCall struct{ moduleName }

func (c getModuleCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return describeOne(ctx, env.On(h), Modules(), string(c.Name))
}

type setModuleCall struct {
	moduleName
	State Enabled `salt:"state,required" doc:"Enabled or Disabled."`
}

func (c setModuleCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return succeeded(Module{}.Switch(ctx, h, c.Name, c.State))
}

type removeCall struct{ moduleName }

func (c removeCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return succeeded(RemoveModule(ctx, h, c.Name))
}

type installCall struct {
	Location string `salt:"module_path,required" doc:"The path or URL of a .pp or .cil file."`
}

func (c installCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	opened, err := OpenPackage(ctx, env.On(h), c.Location)
	if err != nil {
		return nil, err
	}
	return succeeded(opened.Install(ctx, h, Module{}))
}
