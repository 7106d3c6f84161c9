package node

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"gosalt/engine"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/journal"
	"gosalt/internal/mine"
	"gosalt/internal/value"
)

// systems builds each simulated system of a project once.
type systems struct {
	setting func() (*simulation, error)
	built   sync.Map
}

func newSystems(setting *value.Dict) *systems {
	return &systems{setting: sync.OnceValues(func() (*simulation, error) { return readSimulation(setting) })}
}

// OS returns the name of the system that Simulate would use for name, which may be empty.
func (p *Project) OS(name string) (string, error) {
	name, _, err := p.system(name)
	return name, err
}

func (p *Project) system(name string) (string, system, error) {
	setting, err := p.systems.setting()
	if err != nil {
		return "", system{}, err
	}
	name = cmp.Or(name, setting.OS, "debian")
	build, _ := p.systems.built.LoadOrStore(name, sync.OnceValues(func() (system, error) { return setting.system(name, p.staticGrains) }))
	built, err := build.(func() (system, error))()
	return name, built, err
}

// Simulate returns the named node on a simulated machine of its own, without its pillar yet. The machine
// is the system that profile.OS names, with the project's setting simulate and then profile laid over it.
func (p *Project) Simulate(ctx context.Context, id string, profile Profile) (*Node, error) {
	_, base, err := p.system(profile.OS)
	if err != nil {
		return nil, err
	}
	base = base.with(profile)
	machine, own := image.New(base.machine), *p
	own.staticGrains = base.grains
	own.Mine = simulatedMine{p.Mine, mine.Table{Nodes: base.mine, Nodegroups: p.Config.Nodegroups}, machine, profile.Guess}
	n := own.Node(ctx, id, overlay.New(machine))
	n.Image = machine
	return n, nil
}

// Again returns the node as the next run would find it: on the same machine, without its pillar yet.
func (n *Node) Again(ctx context.Context) *Node {
	next := n.project.Node(ctx, n.Env.Config.ID, n.host)
	next.Image, next.Env.Keyring.Secrets = n.Image, n.Env.Keyring.Secrets
	// A real node would read the grains that the run has stored from its disk.
	next.Env.Grains = n.Env.Grains
	return next
}

// Guesses lists what a simulated node had to make up so far, in order and with repeats. Those that a
// step rests on are the ones that it adds.
func (n *Node) Guesses() []image.Guess {
	if n.Image == nil {
		return nil
	}
	return n.Image.Guesses()
}

// Rehearse applies a job to a simulated node. Unlike Run it masks nothing and keeps no history.
func (n *Node) Rehearse(ctx context.Context, job *engine.Job, observer engine.Observer) *engine.Outcome {
	return job.Run(ctx, engine.Options{
		Env: n.Env, Host: n.host, Simulation: n.host.(*overlay.Overlay), Journal: journal.Open(n.Env.Config.StateDir()),
		Preview: n.preview, Reload: n.reload, Observer: observer,
	})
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
