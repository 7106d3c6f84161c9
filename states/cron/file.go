package cron

import (
	"context"

	"gosalt/internal/args"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/cron"
	"gosalt/modules/file"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type File struct {
	Source   string `salt:"name,required" doc:"The URL or path of the table."`
	Hash     string `salt:"source_hash" doc:"The source's digest, or a file of checksums. A download needs one."`
	HashName string `salt:"source_hash_name" doc:"The name to look for in the file of checksums."`
	Owner
	cp.Templating
	Replace bool `salt:"replace" default:"true" doc:"Set to false to leave a crontab that exists alone."`
	file.Showing
	_ args.Unsupported `salt:"backup"`
	_ args.Inert       `salt:"env"`
}

func (f File) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	text, err := f.load(ctx, env)
	if err != nil {
		return states.Plan{}, err
	}
	var old string
	tab, err := cron.Edit(ctx, env.Env, f.User, func(tab cron.Crontab) error {
		old = tab.Raw()
		if f.Replace || old == "" {
			tab.Replace(text)
		}
		return nil
	})
	subject := "Crontab for user " + f.User
	switch {
	case err != nil:
		return states.Plan{}, err
	case tab.Edited():
		const private = true // only its user can read a crontab
		changes := step.Change("diff", f.Disclosure(env.Env, private).TextDiff(old, tab.Raw()))
		return step.Plan(subject+" is set to be updated", subject+" was updated", changes, tab.Install), nil
	case !f.Replace:
		return states.Unchanged("User %s already has a crontab. No changes made", f.User), nil
	}
	return states.Unchanged("%s is in the correct state", subject), nil
}

func (f File) load(ctx context.Context, env *states.Env) (string, error) {
	source := cp.Source{Candidates: []cp.Candidate{{URL: f.Source}}, Hash: f.Hash, HashName: f.HashName, TrustRoots: true}
	found, err := source.Resolve(ctx, env.Env, "")
	if err != nil {
		return "", err
	}
	// As in Salt, any further argument is a variable of the template.
	variables := env.Arguments.Copy().With("user", value.Str(f.User)).With("source", value.Str(f.Source))
	content, err := f.Render(ctx, found, variables)
	if err != nil {
		return "", err
	}
	return cp.Load(content)
}
