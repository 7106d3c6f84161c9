package project

import (
	"context"
	"fmt"

	"gosalt/engine/node"
	"gosalt/engine/pybridge"
	"gosalt/engine/sim/profile"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion/mine"
	"gosalt/internal/minion/vault"
	"gosalt/internal/value"
)

// OS returns the name of the system that Simulate would use for name, which may be empty.
func (p *Project) OS(name string) (string, error) {
	system, err := p.systems.Named(name)
	return system.Name, err
}

// Simulate returns the named node on a simulated machine of its own, without its pillar yet. The machine
// is the system that more.OS names, with the project's setting simulate and then more laid over it.
func (p *Project) Simulate(ctx context.Context, id string, more profile.Profile, options node.Options) (*node.Node, error) {
	simulated, _, err := p.SimulateOn(ctx, id, more, options)
	return simulated, err
}

// SimulateOn is Simulate, and also returns the machine.
func (p *Project) SimulateOn(ctx context.Context, id string, more profile.Profile, options node.Options) (*node.Node, *overlay.Overlay, error) {
	system, err := p.systems.Named(more.OS)
	if err != nil {
		return nil, nil, err
	}
	if grains, isListed := p.Roster.Of(id).Settings.Field("grains").(*value.Dict); isListed {
		system = system.With(profile.Profile{Grains: grains})
	}
	system = system.With(more)
	options.Image = image.New(system.Machine)
	options.Static = system.Grains
	options.Insisted = more.Grains
	options.Answers = pybridge.Answers(system.Functions)
	options.Mine = simulatedMine{p.Mine, mine.Table{Nodes: system.Mine, Nodegroups: p.Config.Nodegroups}, options.Image, more.Guess}
	options.Vault = vault.Simulated{Secrets: system.Vault}
	if p.decrypts {
		options.Keys = p.ThisMachine()
		options.LenientKeys = true
	}
	machine := overlay.New(options.Image, overlay.Options{})
	return p.Node(ctx, id, machine, options), machine, nil
}

// simulatedMine adds a profile's data to the mine file's, and takes an empty answer for a guess.
type simulatedMine struct {
	file, profile mine.Source
	machine       *image.Image
	guess         *host.Result
}

func (m simulatedMine) Get(query mine.Query) (*value.Dict, error) {
	answers, err := m.file.Get(query)
	if err != nil {
		return nil, err
	}
	more, err := m.profile.Get(query)
	for _, entry := range more.Entries() {
		answers.Put(entry)
	}
	if answers.Len() == 0 {
		m.machine.Guess(image.Guess{Kind: image.NoMineData, What: fmt.Sprintf("%s of %s", query.Function, query.Target)})
		if m.guess != nil {
			answers.With("other", value.Str(m.guess.Stdout))
		}
	}
	return answers, err
}
