package fleet

import (
	"cmp"
	"context"
	"sync"

	"gosalt/engine/node"
	"gosalt/engine/sim/profile"
	"gosalt/internal/args"
	"gosalt/internal/command/fleet/ssh"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/mine"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// The keys of gosalt's own part of a pillar, and of reclass's.
const (
	planKey    = "gosalt"
	classesKey = "__reclass__"
)

// plan is how and when a node is reached. It is read before the node is, so no node can change its own.
type plan struct {
	Stage    float64     `salt:"stage" doc:"Nodes of a lower stage are done first."`
	SSH      *value.Dict `salt:"ssh" doc:"How to reach the node."`
	Settings *value.Dict `salt:"settings" doc:"Settings to lay over the project's, for this node."`

	Rollout *value.Dict `salt:"rollout" doc:"How carefully to go through the node's stage."`
	Drift   *value.Dict `salt:"drift" doc:"What a check for drift leaves out."`

	name     string
	access   ssh.Access
	pace     Pace
	drift    drift
	written  value.Value
	stateDir host.Path
	// fault is that of a pillar which is sure not to load. One-off functions do without it.
	fault error
}

// drift is the pillar's gosalt:drift.
type drift struct {
	Exclude []string `salt:"exclude" doc:"Globs for the SLS files and IDs that change at each run."`
}

// sketch is a node's pillar as far as it can be known without the node.
type sketch struct {
	pillar *value.Dict
	err    error
	// guessed says that it rests on simulated grains or an empty mine, and so may its error.
	guessed bool
	// unplanned says that the error reaches into gosalt's own key.
	unplanned bool
}

// sketch keeps nothing, since the pillars of a thousand nodes would fill the memory.
func (f *Fleet) sketch(ctx context.Context, name string) sketch {
	var drawn sketch
	simulated := sync.OnceValue(func() *value.Dict {
		drawn.guessed = true
		if stand, err := f.project.Simulate(ctx, name, profile.Profile{}, node.Options{}); err == nil {
			return stand.Env.Grains
		}
		return nil
	})
	member := f.controllerSide(ctx, name, func(string) *value.Dict { return simulated() }, mineFunc(func(mine.Query) (*value.Dict, error) {
		drawn.guessed = true
		return value.NewDict(), nil
	}), environments{})
	defer member.Close()
	err := member.LoadPillar(ctx, nil)
	drawn.pillar = member.Env.Pillar
	drawn.err = member.Secrets().Error(err)
	if err != nil && !hasClasses(drawn.pillar) {
		salvaged, err := f.project.Pillar.Salvage(name, planKey)
		drawn.unplanned = err != nil
		value.Update(drawn.pillar, salvaged, false)
	}
	return drawn
}

func hasClasses(pillar *value.Dict) bool { return pillar.Field(classesKey) != nil }

func (f *Fleet) plan(ctx context.Context, name string) (*plan, error) {
	drawn := f.sketch(ctx, name)
	planned := &plan{name: name, written: drawn.pillar.Field(planKey)}
	if drawn.unplanned {
		return nil, drawn.err
	}
	if !drawn.guessed {
		planned.fault = drawn.err
	}
	var fields *value.Dict
	var err error
	if !value.IsNone(planned.written) {
		err = args.Decode(&fields, planned.written)
	}
	if err == nil {
		err = cmp.Or(args.Bind(planned, value.Args{Keywords: fields}), f.takeRoster(planned))
	}
	if err == nil {
		err = cmp.Or(
			args.Bind(&planned.access, value.Args{Keywords: planned.SSH}),
			args.Bind(&planned.pace, value.Args{Keywords: planned.Rollout}),
			args.Bind(&planned.drift, value.Args{Keywords: planned.Drift}),
		)
	}
	var settings *config.Config
	if err == nil {
		settings, err = config.New(f.settings(planned), "")
	}
	if err == nil {
		planned.access = planned.access.WithDefaults(name, string(settings.RootDir))
		planned.stateDir = settings.StateDir()
		err = planned.access.Check()
	}
	return planned, diag.At(drawn.pillar.Entry(value.Str(planKey)).Pos.Or(f.project.Roster.Of(name).Pos), err)
}

func (f *Fleet) settings(planned *plan) *value.Dict {
	settings := f.project.SharedSettings()
	// A node's own setting is merged over the project's, so it needs both.
	for _, entry := range f.project.OwnSettings().Entries() {
		if planned.Settings.Entry(entry.Key).Value != nil {
			settings.With(value.Text(entry.Key), value.DeepCopy(entry.Value))
		}
	}
	value.Update(settings, value.DeepCopy(planned.Settings), false)
	return settings
}

// controllerSide returns a node whose pillar renders here, as on a Salt master: commands in pillar files
// run on the controller. grains returns the node's grains, with the named one if it is not listed.
func (f *Fleet) controllerSide(ctx context.Context, name string, grains func(name string) *value.Dict, source mine.Source, asked environments) *node.Node {
	return f.project.Node(ctx, name, f.project.ThisMachine(), node.Options{
		Grains: lazyGrains(name, grains), Mine: source, Vault: f.project.Vault.ForPillar(),
		Configure: func(settings *config.Config) {
			// The controller's own journal and mine are not the node's.
			settings.RootDir = "/nonexistent"
			f.chooseEnvironments(settings, asked)
		},
	})
}

// lazyGrains holds the inventory's name as the grain id, whatever the node claims.
func lazyGrains(name string, grains func(name string) *value.Dict) *value.Dict {
	return value.NewLazyDict(&grainFiller{grains, map[string]bool{"id": true}}).With("id", value.Str(name))
}

type grainFiller struct {
	grains func(name string) *value.Dict
	given  map[string]bool
}

func (g *grainFiller) Fill(name string) []value.Entry {
	if g.given[name] {
		return nil
	}
	return g.fresh(g.grains(name).Entry(value.Str(name)))
}

func (g *grainFiller) FillAll() []value.Entry { return g.fresh(g.grains("").Entries()...) }

func (g *grainFiller) fresh(entries ...value.Entry) (fresh []value.Entry) {
	for _, entry := range entries {
		if name := value.Text(entry.Key); entry.Value != nil && !g.given[name] {
			entry.Value = value.DeepCopy(entry.Value)
			g.given[name], fresh = true, append(fresh, entry)
		}
	}
	return fresh
}

type mineFunc func(mine.Query) (*value.Dict, error)

func (get mineFunc) Get(query mine.Query) (*value.Dict, error) { return get(query) }
