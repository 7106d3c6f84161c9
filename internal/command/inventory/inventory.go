// Package inventory gives another program a node's pillar, as far as it can be told without the node.
package inventory

import (
	"context"
	"errors"

	"gosalt/engine/node"
	"gosalt/engine/project"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion/mine"
	"gosalt/internal/minion/vault"
	"gosalt/internal/value"
)

// Pillar loads a node's pillar, and decrypts it with this machine's keys if the secrets are to be shown.
// It fails if the pillar asks about the node's machine: a program would hand a made-up answer to a real node.
func Pillar(ctx context.Context, site *project.Project, name string) (*node.Node, error) {
	machine := &unknownMachine{Host: overlay.New(image.New(image.Profile{}), overlay.Options{}), site: site}
	options := node.Options{Grains: value.NewLazyDict(machine).With("id", value.Str(name)), Mine: machine, Vault: machine}
	if site.ShowSecrets {
		options.Keys = site.ThisMachine()
	}
	target := site.Node(ctx, name, machine, options)
	err := target.LoadPillar(ctx, nil)
	if machine.asked != "" {
		err = diag.Errorf(diag.Pos{}, "the pillar of %s depends on %s, which only the node knows", name, machine.asked).
			Note("keep that part in the pillar files of the Salt master, or give the grain under grains in gosalt.yml")
	}
	if err == nil {
		err = target.UnknownFact()
	}
	return target, target.Secrets().Error(err)
}

var errUnknown = errors.New("only the node knows")

// unknownMachine is a host, the grains and the mine of a node. It notes the first question that it cannot answer.
type unknownMachine struct {
	host.Host
	site  *project.Project
	asked string
}

func (m *unknownMachine) ask(what string) error {
	if m.asked == "" {
		m.asked = what
	}
	return errUnknown
}

func (m *unknownMachine) Fill(name string) []value.Entry {
	static := m.site.Grains.Entry(value.Str(name))
	if static.Value == nil {
		_ = m.ask("the grain " + name)
		return nil
	}
	static.Value = value.DeepCopy(static.Value)
	return []value.Entry{static}
}

func (m *unknownMachine) FillAll() []value.Entry {
	_ = m.ask("all its grains")
	return nil
}

func (m *unknownMachine) Get(query mine.Query) (*value.Dict, error) {
	answers, err := m.site.Mine.Get(query)
	if err == nil && answers.Len() == 0 {
		err = m.ask("the mine's " + query.Function)
	}
	return answers, err
}

func (m *unknownMachine) Ask(context.Context, vault.Node, vault.Question) (vault.Answer, error) {
	return vault.Answer{}, errors.New("gosalt inventory does not ask Vault; let the Salt master read that part")
}

func (m *unknownMachine) Lstat(path host.Path) (host.Info, error) { return m.Stat(path) }

func (m *unknownMachine) Stat(path host.Path) (host.Info, error) {
	return host.Info{}, m.ask("the file " + string(path))
}

func (m *unknownMachine) ReadDir(path host.Path) ([]host.Info, error) {
	return nil, m.ask("the directory " + string(path))
}

func (m *unknownMachine) Content(path host.Path) (host.Content, error) {
	return nil, m.ask("the file " + string(path))
}

func (m *unknownMachine) Probe(context.Context, host.Command) (host.Result, error) {
	return host.Result{}, m.ask("a command")
}

func (m *unknownMachine) Interfaces() ([]host.Interface, error) { return nil, m.ask("its addresses") }

func (m *unknownMachine) LookupDNS(context.Context, host.Question) ([]string, error) {
	return nil, m.ask("DNS")
}

func (m *unknownMachine) Packages(context.Context) (*host.PackageDB, error) {
	return nil, m.ask("its packages")
}

func (m *unknownMachine) User(string) (host.User, error) { return host.User{}, m.ask("its users") }

func (m *unknownMachine) Group(string) (host.Group, error) { return host.Group{}, m.ask("its groups") }

func (m *unknownMachine) Unit(context.Context, host.UnitName) (host.Unit, error) {
	return host.Unit{}, m.ask("its services")
}
