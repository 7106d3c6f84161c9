// Package cron holds the states that keep jobs and variables in users' crontabs.
package cron

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
	"gosalt/modules/cron"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Present]("cron.present", "Keeps a job in a user's crontab."),
		states.Define[Absent]("cron.absent", "Removes a managed job from a user's crontab."),
		states.Define[EnvPresent]("cron.env_present", "Sets a variable in a user's crontab."),
		states.Define[EnvAbsent]("cron.env_absent", "Removes a managed variable from a user's crontab."),
		states.Define[File]("cron.file", "Replaces a user's whole crontab with a source."),
	}
}

// Owner is the argument that chooses the crontab.
type Owner struct {
	User string `salt:"user" default:"root" doc:"Whose crontab it is."`
}

// plan reports an edit of the thing called name, which is a "Cron" or a "Cron env".
func (o Owner) plan(ctx context.Context, env *states.Env, thing, name string, edit func(cron.Crontab) (cron.Outcome, error)) (states.Plan, error) {
	var outcome cron.Outcome
	tab, err := cron.Edit(ctx, env.Env, o.User, func(tab cron.Crontab) (err error) {
		outcome, err = edit(tab)
		return err
	})
	if err != nil {
		return states.Plan{}, err
	}
	name = strings.TrimSpace(name)
	subject := thing + " " + name
	verb := string(outcome)
	place := ""
	switch outcome {
	case cron.Present, cron.Absent:
		return states.Unchanged("%s already %s", subject, outcome), nil
	case cron.New:
		verb = "added"
		place = fmt.Sprintf(" to %s's crontab", o.User)
	case cron.Removed:
		place = fmt.Sprintf(" from %s's crontab", o.User)
	}
	return step.Plan(subject+" is set to be "+verb, subject+" "+verb+place, step.Change(o.User, name), tab.Install), nil
}

// Identity holds the arguments that name a job.
type Identity struct {
	Command string `salt:"name,required" doc:"The job's command."`
	Owner
	Identifier value.Value `salt:"identifier" doc:"The name that the job is known by, so that its command can change; by default the command."`
	Special    string      `salt:"special" doc:"A keyword such as @reboot, in place of the five times."`
}

func (i Identity) job() cron.Job {
	job := cron.Job{Command: i.Command, Special: i.Special}
	switch {
	case i.Identifier == nil, i.Identifier == value.Bool(false):
		job.Identifier = strings.TrimSpace(i.Command)
	case !value.IsNone(i.Identifier):
		job.Identifier = value.Text(i.Identifier)
	}
	return job
}

type Present struct {
	Identity
	cron.Schedule
	Comment  *string `salt:"comment" doc:"A comment above the job."`
	Disabled bool    `salt:"commented" doc:"Write the job as a comment, so that it does not run."`
}

func (p Present) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	job := p.job()
	job.Schedule = p.Schedule
	job.Comment = p.Comment
	job.Disabled = p.Disabled
	return p.plan(ctx, env, "Cron", p.Command, func(tab cron.Crontab) (cron.Outcome, error) { return tab.SetJob(job) })
}

type Absent struct {
	Identity
	_ args.Inert `salt:"minute|hour|daymonth|month|dayweek|comment|commented"`
}

func (a Absent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return a.plan(ctx, env, "Cron", a.Command, func(tab cron.Crontab) (cron.Outcome, error) { return tab.RemoveJob(a.job()), nil })
}

// Variable holds the arguments that name a variable.
type Variable struct {
	Name string `salt:"name,required" doc:"The variable."`
	Owner
}

type EnvPresent struct {
	Variable
	Value string `salt:"value" doc:"Its value."`
}

func (e EnvPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return e.plan(ctx, env, "Cron env", e.Name, func(tab cron.Crontab) (cron.Outcome, error) { return tab.SetVariable(e.Name, e.Value) })
}

type EnvAbsent struct{ Variable }

func (e EnvAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	return e.plan(ctx, env, "Cron env", e.Name, func(tab cron.Crontab) (cron.Outcome, error) {
		return tab.RemoveVariable(strings.TrimSpace(e.Name)), nil
	})
}
