// Package schedule holds the states that keep scheduled jobs, each of which is a systemd timer.
package schedule

import (
	"context"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/modules/schedule"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	switching := func(name, doc string, on bool) states.Definition {
		return states.Definition{Name: name, Doc: doc, New: func() states.State { return &Switched{on: on} }}
	}
	return []states.Definition{
		states.Define[Absent]("schedule.absent", "Removes a job and its timer."),
		switching("schedule.disabled", "Stops a job's timer.", false),
		switching("schedule.enabled", "Starts a job's timer.", true),
		states.Define[Present]("schedule.present", "Calls a function on a schedule, from a systemd timer."),
	}
}

func timerOf(name schedule.Name) host.Thing {
	return host.Thing{Kind: host.ServiceThing, Name: string(name.Timer())}
}

type Present struct{ schedule.Job }

func (p Present) Announce(view host.View) { view.ExpectUnit(p.Name.Timer()) }

func (p Present) Owns() []host.Thing { return []host.Thing{timerOf(p.Name)} }

func (p Present) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	name := string(p.Name)
	status, err := p.Name.Status(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	inPlace, err := p.InPlace(env.Env, status)
	if err != nil {
		return states.Plan{}, err
	}
	if inPlace {
		return states.Unchanged("Job %s in correct state", name), nil
	}
	put := func(ctx context.Context, h host.Host) error { return p.Put(ctx, env.Env, h) }
	if status.Entry == nil {
		return step.Plan("Job "+name+" would be added", "Added job "+name, step.Change(name, "added"), put), nil
	}
	return step.Plan("Job "+name+" would be modified", "Modified job "+name, step.Change(name, "modified"), put), nil
}

// Other is a state on a job that takes the arguments of schedule.present, as trees pass them, and needs only the name.
type Other struct {
	schedule.Named

	_ args.Inert `salt:"function|job_args|job_kwargs|seconds|minutes|hours|days|when|cron|splay|maxrunning"`
}

type Absent struct{ Other }

func (a Absent) Removes(thing host.Thing) bool { return thing == timerOf(a.Name) }

func (a Absent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	name := string(a.Name)
	status, err := a.Name.Status(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if status.Entry == nil && !status.Timer.Exists {
		return states.Unchanged("Job %s not present in schedule", name), nil
	}
	remove := func(ctx context.Context, h host.Host) error { return a.Name.Delete(ctx, env.Env, h) }
	return step.Plan("Job "+name+" would be removed", "Removed job "+name, step.Change(name, "removed"), remove), nil
}

type Switched struct {
	Other
	on bool
}

func (s Switched) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	name := string(s.Name)
	word := "disabled"
	if s.on {
		word = "enabled"
	}
	status, err := s.Name.Status(ctx, env.Env)
	switch {
	case err != nil:
		return states.Plan{}, err
	case status.Entry == nil:
		return states.Unchanged("Job %s not present in schedule", name), nil
	case status.Is(s.on):
		return states.Unchanged("Job %s is already %s", name, word), nil
	}
	turn := func(ctx context.Context, h host.Host) error { return s.Name.Switch(ctx, h, s.on) }
	return step.Plan("Job "+name+" would be "+word, "Job "+name+" is "+word, step.Change(name, word), turn), nil
}
