// Package kmod holds the states that load and unload kernel modules.
package kmod

import (
	"context"
	"errors"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/kmod"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Present]("kmod.present", "Loads kernel modules."),
		states.Define[Absent]("kmod.absent", "Unloads kernel modules."),
	}
}

// Modules holds the arguments that name modules.
type Modules struct {
	Name  string   `salt:"name,required" doc:"The module."`
	Names []string `salt:"mods" doc:"Several modules, in place of name."`
}

// goal is what a state wants of each module.
type goal struct {
	// settled and changed are the words of reports, such as "present" and "loaded".
	settled, changed string
	reached          func(kmod.Module) bool
	reach            func(context.Context, host.Host, kmod.Module) ([]string, error)
}

func sentence(names []string, predicate string) string {
	if len(names) == 1 {
		return "Kernel module " + names[0] + " is " + predicate
	}
	return "Kernel modules " + strings.Join(names, ", ") + " are " + predicate
}

func (m Modules) plan(env *states.Env, g goal) (states.Plan, error) {
	if value.IsNone(value.OrNone(env.Arguments.Field("mods"))) {
		m.Names = []string{m.Name}
	}
	var due []kmod.Module
	var names []string
	expected := value.NewDict()
	for _, name := range m.Names {
		module, err := kmod.Find(env.Env, name)
		if err != nil {
			return states.Plan{}, err
		}
		if !g.reached(module) {
			due = append(due, module)
			names = append(names, name)
			expected.With(name, value.Str(g.changed))
		}
	}
	if due == nil {
		return states.Unchanged("%s", sentence(m.Names, "already "+g.settled)), nil
	}
	return states.Plan{
		Preview: states.Report{Comment: sentence(names, "set to be "+g.changed), Changes: expected},
		Apply:   func(ctx context.Context, h host.Host) (states.Report, error) { return g.apply(ctx, h, due) },
	}, nil
}

// apply goes on after a module that fails, as Salt does.
func (g goal) apply(ctx context.Context, h host.Host, due []kmod.Module) (report states.Report, failures error) {
	report.Changes = value.NewDict()
	var done []string
	for _, module := range due {
		changed, err := g.reach(ctx, h, module)
		for _, name := range changed {
			report.Changes.With(name, value.Str(g.changed))
		}
		failures = errors.Join(failures, err)
		if err == nil {
			done = append(done, module.Name)
			report.Comment = sentence(done, "now "+g.changed)
		}
	}
	return report, failures
}

type Present struct {
	Modules
	kmod.Persistence
}

func (p Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return p.plan(env, goal{
		settled: "present", changed: "loaded",
		reached: func(m kmod.Module) bool { return (m.Loaded || m.Builtin) && (m.Persistent || !p.Persist) },
		reach: func(ctx context.Context, h host.Host, m kmod.Module) ([]string, error) {
			if err := m.CheckAvailable(); err != nil {
				return nil, err
			}
			return m.Load(ctx, h, p.Persist)
		},
	})
}

type Absent struct {
	Modules
	kmod.Removal
}

func (a Absent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return a.plan(env, goal{
		settled: "removed", changed: "removed",
		reached: func(m kmod.Module) bool { return !m.Loaded && (!m.Persistent || !a.Persist) },
		reach: func(ctx context.Context, h host.Host, m kmod.Module) ([]string, error) {
			return m.Unload(ctx, h, a.Persist, a.Comment)
		},
	})
}
