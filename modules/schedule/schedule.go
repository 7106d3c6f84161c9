// Package schedule makes systemd timers of what Salt's daemon kept as scheduled jobs.
package schedule

import (
	"context"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cmd"
)

func Functions() []modules.Definition {
	switching := func(name, doc string, on bool) modules.Definition {
		return modules.Definition{Name: name, Doc: doc, New: func() modules.Function { return &switchJob{on: on} }}
	}
	return []modules.Definition{
		modules.Define[add]("schedule.add", "Makes a job, with a systemd timer, or replaces it."),
		modules.Define[deleteJob]("schedule.delete", "Removes a job and its timer."),
		switching("schedule.disable_job", "Stops a job's timer.", false),
		modules.Define[alwaysOn]("schedule.enable", "Changes nothing: only single jobs can be turned off."),
		switching("schedule.enable_job", "Starts a job's timer.", true),
		modules.Define[isEnabled]("schedule.is_enabled", "Returns a job if its timer is on, and otherwise an empty mapping."),
		modules.Define[list]("schedule.list", "Returns the jobs by name."),
		modules.Define[runJob]("schedule.run_job", "Calls a job's function now, and returns its answer."),
	}
}

func done(format string, name Name, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	return value.NewDict().With("result", value.Bool(true)).With("comment", value.Str(fmt.Sprintf(format, name))), nil
}

// Existing is Status for a job that must be there.
func (n Name) Existing(ctx context.Context, env *minion.Env) (Status, error) {
	status, err := n.Status(ctx, env)
	if err == nil && status.Entry == nil {
		return Status{}, host.Missing("Job %s does not exist", n)
	}
	return status, err
}

type add struct {
	Job
	_ args.Unsupported `salt:"test"`
}

func (a *add) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return done("Added job: %s to schedule.", a.Name, a.Put(ctx, env, h))
}

// Named is the arguments of a function or state on one job.
type Named struct {
	Name Name `salt:"name,required" doc:"The job's name."`

	_ args.Inert `salt:"persist|offline"`
}

type deleteJob struct {
	Named
	_ args.Unsupported `salt:"test"`
}

func (d *deleteJob) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return done("Deleted Job %s from schedule.", d.Name, d.Name.Delete(ctx, env, h))
}

type switchJob struct {
	Named
	_  args.Unsupported `salt:"test"`
	on bool
}

func (s *switchJob) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if _, err := s.Name.Existing(ctx, env); err != nil {
		return nil, err
	}
	comment := "Disabled Job %s in schedule."
	if s.on {
		comment = "Enabled Job %s in schedule."
	}
	return done(comment, s.Name, s.Name.Switch(ctx, h, s.on))
}

type alwaysOn struct {
	_ args.Inert `salt:"persist|test"`
}

func (*alwaysOn) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return done("Enabled %s on minion.", "schedule", nil)
}

type isEnabled struct {
	Name Name `salt:"name" doc:"The job's name. Without one the answer is true, as nothing stops all jobs."`
}

func (i *isEnabled) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if i.Name == "" {
		return value.Bool(true), nil
	}
	status, err := i.Name.Status(ctx, env)
	if err != nil {
		return nil, err
	}
	if status.Entry == nil || !status.Is(true) {
		return value.NewDict(), nil
	}
	return status.Entry.With("enabled", value.Bool(true)), nil
}

type list struct {
	_            args.Inert `salt:"show_all|where|offline"`
	ShowDisabled bool       `salt:"show_disabled" default:"true" doc:"List the jobs whose timers are off too."`
	ReturnYAML   bool       `salt:"return_yaml" default:"true" doc:"Return YAML text, with the jobs below the key schedule."`
}

func (l *list) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	entries, err := table(env).Load(env.View())
	if err != nil {
		return nil, err
	}
	for name := range entries.Names() {
		env.View().ExpectUnit(Name(name).Timer())
	}
	jobs := value.NewDict()
	for name := range entries.Names() {
		status, err := Name(name).Existing(ctx, env)
		if err != nil {
			return nil, err
		}
		if l.ShowDisabled || status.Is(true) {
			jobs.With(name, status.Entry.With("enabled", value.Bool(status.Is(true))))
		}
	}
	if !l.ReturnYAML {
		return jobs, nil
	}
	text, err := pyyaml.Dump(value.NewDict().With("schedule", jobs), pyyaml.Options{})
	if err != nil {
		return nil, err
	}
	return value.Str(text), nil
}

type runJob struct {
	Name  Name `salt:"name,required" doc:"The job's name."`
	Force bool `salt:"force" doc:"Run it even if its timer is off."`
}

func (r *runJob) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	status, err := r.Name.Existing(ctx, env)
	if err != nil {
		return nil, err
	}
	if !r.Force && !status.Is(true) {
		return nil, fmt.Errorf("the job %s is disabled; give force=True to run it", r.Name)
	}
	var call struct {
		Function string        `salt:"function,required"`
		Args     []value.Value `salt:"args"`
		Keywords *value.Dict   `salt:"kwargs"`
	}
	if err := args.Pick(&call, status.Entry); err != nil {
		return nil, err
	}
	arguments := cmd.DefaultToShell(call.Function, value.Args{Positional: call.Args, Keywords: call.Keywords})
	return env.Call(ctx, h, call.Function, arguments)
}
