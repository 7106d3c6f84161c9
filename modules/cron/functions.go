package cron

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/file"
)

func Functions() []modules.Definition {
	const lists, removes = "Lists a crontab's own lines, and its managed jobs and variables.", "Removes a job."
	return []modules.Definition{
		modules.Define[rawCron]("cron.raw_cron", "Returns the text of a crontab."),
		modules.Define[listTab]("cron.list_tab", lists),
		modules.Define[listTab]("cron.ls", lists),
		modules.Define[getEntry]("cron.get_entry", "Describes one job, or answers False."),
		modules.Define[setJob]("cron.set_job", "Adds or updates a job."),
		modules.Define[setSpecial]("cron.set_special", "Adds or updates a job that runs at a keyword such as @reboot."),
		modules.Define[rmJob]("cron.rm_job", removes),
		modules.Define[rmJob]("cron.rm", removes),
		modules.Define[rmSpecial]("cron.rm_special", "Removes a job that runs at a keyword."),
		modules.Define[setEnv]("cron.set_env", "Sets a variable of a crontab."),
		modules.Define[rmEnv]("cron.rm_env", "Removes a variable of a crontab."),
		modules.Define[writeFile]("cron.write_cron_file", "Replaces a crontab with a file."),
	}
}

type owner struct {
	User string `salt:"user,required" doc:"Whose crontab it is."`
}

func (o owner) read(ctx context.Context, env *minion.Env, h host.Host, describe func(Crontab) value.Value) (value.Value, error) {
	tab, err := Edit(ctx, env.On(h), o.User, func(Crontab) error { return nil })
	if err != nil {
		return nil, err
	}
	return describe(tab), nil
}

func (o owner) change(ctx context.Context, env *minion.Env, h host.Host, edit func(Crontab) (Outcome, error)) (value.Value, error) {
	var outcome Outcome
	tab, err := Edit(ctx, env.On(h), o.User, func(tab Crontab) (err error) {
		outcome, err = edit(tab)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := tab.Install(ctx, h); err != nil {
		return nil, err
	}
	return value.Str(outcome), nil
}

type rawCron struct{ owner }

func (r rawCron) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return r.read(ctx, env, h, func(tab Crontab) value.Value { return value.Str(tab.Raw()) })
}

func (c Crontab) describe(job placed) *value.Dict {
	described := value.NewDict()
	if job.kind == specialLine {
		described.With("spec", value.Str(job.name))
	} else {
		for i, name := range fieldNames() {
			described.With(name, value.Str(job.times[i]))
		}
	}
	described.With("identifier", value.None).With("cmd", value.Str(job.text)).With("comment", value.None)
	if job.identifier != "" {
		described.With("identifier", value.Str(job.identifier))
	}
	if job.first < job.last {
		described.With("comment", value.Str(c.comment(job)))
	}
	return described.With("commented", value.Bool(job.disabled))
}

type listTab struct{ owner }

func (l listTab) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return l.read(ctx, env, h, func(tab Crontab) value.Value {
		own, timed, special, variables := value.NewList(), value.NewList(), value.NewList(), value.NewList()
		for _, line := range file.SplitLines(tab.Raw()) {
			if line == marker {
				break
			}
			own.Append(value.Str(line))
		}
		for job := range tab.jobs() {
			if job.kind == specialLine {
				special.Append(tab.describe(job))
			} else {
				timed.Append(tab.describe(job))
			}
		}
		for _, e := range tab.managed() {
			if e.kind == variableLine {
				variables.Append(value.NewDict().With("name", value.Str(e.name)).With("value", value.Str(e.text)))
			}
		}
		return value.NewDict().With("pre", own).With("crons", timed).With("special", special).With("env", variables)
	})
}

type identified struct {
	Identifier string `salt:"identifier" doc:"The name that the job is known by, in place of its command."`
}

type commanded struct {
	Command string `salt:"cmd,required" doc:"The job's command."`
}

type getEntry struct {
	owner
	identified
	Command string `salt:"cmd" doc:"The job's command, if no identifier is given."`
}

func (g getEntry) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return g.read(ctx, env, h, func(tab Crontab) value.Value {
		for job := range tab.jobs() {
			if g.Identifier != "" && job.identifier == g.Identifier || g.Identifier == "" && job.text == g.Command {
				return tab.describe(job)
			}
		}
		return value.Bool(false)
	})
}

type details struct {
	commanded
	Disabled bool    `salt:"commented" doc:"Write the job as a comment, so that it does not run."`
	Comment  *string `salt:"comment" doc:"A comment above the job."`
	identified
}

func (d details) setter(schedule Schedule, special string) func(Crontab) (Outcome, error) {
	return func(tab Crontab) (Outcome, error) {
		return tab.SetJob(Job{Schedule: schedule, Special: special, Command: d.Command, Identifier: d.Identifier, Comment: d.Comment, Disabled: d.Disabled})
	}
}

type setJob struct {
	owner
	Schedule
	details
}

func (s setJob) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return s.change(ctx, env, h, s.setter(s.Schedule, ""))
}

type setSpecial struct {
	owner
	Special string `salt:"special,required" doc:"The keyword, such as @hourly."`
	details
}

func (s setSpecial) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return s.change(ctx, env, h, s.setter(Schedule{}, s.Special))
}

type rmJob struct {
	owner
	commanded
	Schedule
	identified
}

func (r rmJob) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return r.change(ctx, env, h, func(tab Crontab) (Outcome, error) {
		return tab.RemoveJob(Job{Schedule: r.Schedule, Command: r.Command, Identifier: r.Identifier}), nil
	})
}

type rmSpecial struct {
	owner
	commanded
	Special string `salt:"special" doc:"Remove the job only if it runs at this keyword."`
	identified
}

func (r rmSpecial) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return r.change(ctx, env, h, func(tab Crontab) (Outcome, error) {
		return tab.RemoveJob(Job{Special: r.Special, Command: r.Command, Identifier: r.Identifier}), nil
	})
}

type variable struct {
	owner
	Name string `salt:"name,required" doc:"The variable."`
}

type setEnv struct {
	variable
	Value string `salt:"value" doc:"Its value."`
}

func (s setEnv) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return s.change(ctx, env, h, func(tab Crontab) (Outcome, error) { return tab.SetVariable(s.Name, s.Value) })
}

type rmEnv struct{ variable }

func (r rmEnv) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return r.change(ctx, env, h, func(tab Crontab) (Outcome, error) { return tab.RemoveVariable(r.Name), nil })
}

type writeFile struct {
	owner
	Path file.Name `salt:"path,required" doc:"The file that holds the new table."`
}

func (w writeFile) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	doc, err := file.ReadDocument(h, w.Path, false)
	if err != nil {
		return nil, err
	}
	_, err = w.change(ctx, env, h, func(tab Crontab) (Outcome, error) {
		tab.Replace(doc.Text)
		return Updated, nil
	})
	if err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}
