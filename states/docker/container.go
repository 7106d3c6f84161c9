package docker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/docker"
	"gosalt/states"
	"gosalt/states/kit/goal"
	"gosalt/states/kit/step"
)

type ContainerAbsent struct {
	Name  docker.Name `salt:"name,required" doc:"The container."`
	Force bool        `salt:"force" doc:"Kill it if it is running."`
}

func (a ContainerAbsent) Goal() states.Goal {
	return goal.Absent[docker.Container]{Kind: docker.Containers(), Name: string(a.Name), Delete: a.Name.Discard}
}

func (a ContainerAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	found, err := docker.Containers().Find(ctx, env.Env, string(a.Name))
	if err != nil {
		return states.Plan{}, err
	}
	if found != nil && found.State != docker.Stopped && !a.Force {
		return states.Plan{}, fmt.Errorf("the container %s is running; stop it first, or set force", a.Name)
	}
	return a.Goal().Plan(ctx, env)
}

type ContainerStopped struct {
	Name            string        `salt:"name" doc:"The container, unless containers is given."`
	Containers      []docker.Name `salt:"containers" doc:"Several containers."`
	ShutdownTimeout *int          `salt:"shutdown_timeout" doc:"The seconds until one is killed; by default its stop_timeout."`
	Unpause         bool          `salt:"unpause" doc:"Stop a paused one too."`
	ErrorOnAbsent   bool          `salt:"error_on_absent" default:"true" doc:"Set to false to pass over one that does not exist."`
}

func (s *ContainerStopped) Validate() error {
	if s.Containers != nil {
		return nil
	}
	return args.Decode(&s.Containers, value.Str(s.Name))
}

func (s *ContainerStopped) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	return s.Plan(ctx, env)
}

func (s *ContainerStopped) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	find := docker.Containers().Find
	if s.ErrorOnAbsent {
		find = docker.Containers().Need
	}
	var steps step.Sequence
	for _, name := range s.Containers {
		found, err := find(ctx, env.Env, string(name))
		switch {
		case err != nil:
			return states.Plan{}, err
		case found == nil || found.State == docker.Stopped:
			steps.Say(fmt.Sprintf("Container '%s' is not running", name))
			continue
		case found.State == docker.Paused && !s.Unpause:
			return states.Plan{}, fmt.Errorf("the container %s is paused; set unpause to stop it", name)
		}
		stop := func(ctx context.Context, h host.Host) error { return name.Stop(ctx, h, s.ShutdownTimeout) }
		turn := modules.OldAndNew(value.Str(found.Status()), value.Str(docker.Stopped))
		steps.Add(
			fmt.Sprintf("Container '%s' would be stopped", name), fmt.Sprintf("Container '%s' was stopped", name),
			string(name), value.NewDict().With("state", turn),
			func(ctx context.Context, h host.Host) error {
				return name.Turn(ctx, env.Env, h, *found, docker.Stopped, stop)
			},
		)
	}
	return steps.Plan("\n"), nil
}

type ContainerRun struct {
	Name docker.Name `salt:"name,required" doc:"The container."`
	docker.Options
	Background bool `salt:"bg" doc:"Start it, and do not wait for its end."`
	FailHard   bool `salt:"failhard" default:"true" doc:"Set to false to succeed whatever its status."`
	Replace    bool `salt:"replace" doc:"First remove a stopped container of this name."`
	Force      bool `salt:"force" doc:"With replace, remove a running one too."`
}

func (r *ContainerRun) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	return r.Plan(ctx, env)
}

func (r *ContainerRun) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	old, err := docker.Containers().Find(ctx, env.Env, string(r.Name))
	switch {
	case err != nil:
		return states.Plan{}, err
	case old != nil && !r.Replace:
		return states.Plan{}, fmt.Errorf("the container %s exists; set replace to remove it", r.Name)
	case old != nil && old.State != docker.Stopped && !r.Force:
		return states.Plan{}, fmt.Errorf("the container %s is running; set force to remove it", r.Name)
	}
	preview := states.Report{Comment: "Container would be run", Changes: step.Change("Name", string(r.Name))}
	if err := r.CheckNeeds(ctx, env.Env); err != nil {
		return states.Blocked(preview, err)
	}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		image, err := obtain(ctx, env.Env, h, r.Image)
		host.KeepLost(ctx, h, docker.Containers().Thing(string(r.Name)), "it runs a command")
		if err == nil && old != nil {
			err = r.Name.Discard(ctx, h)
		}
		if err != nil {
			return states.Report{}, err
		}
		return r.run(ctx, h, image, env.Keyring.Secrets)
	}}, nil
}

func (r *ContainerRun) run(ctx context.Context, h host.Host, image docker.Image, secrets *secret.Set) (states.Report, error) {
	id, err := r.Create(ctx, h, r.Name, image, secrets)
	if err != nil {
		return states.Report{}, err
	}
	report := states.Report{Changes: step.Change("Name", string(r.Name)).With("Id", value.Str(id))}
	if r.Background {
		if err := docker.Do(ctx, h, "start", string(r.Name)); err != nil {
			return states.Report{}, errors.Join(err, r.Name.Discard(ctx, h))
		}
		report.Comment = "Container was run in the background"
		return report, nil
	}
	result, err := r.Name.Attach(ctx, h)
	if err != nil {
		return report, err
	}
	report.Changes.With("ExitCode", value.Int(result.Status)).With("Logs", value.Str(result.Stdout))
	report.Comment = fmt.Sprintf("Container ran and exited with a return code of %d", result.Status)
	if result.Status != 0 && r.FailHard {
		report.Terse = true
		return report, errors.New(strings.ToLower(report.Comment))
	}
	return report, nil
}
