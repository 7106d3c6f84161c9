package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/git"
	"gosalt/modules/kit/record"
	"gosalt/states"
)

type ConfigSet struct {
	Name git.Key `salt:"name,required" doc:"The key, such as user.name."`
	git.Setting
	git.Config
}

func (c *ConfigSet) Validate() error {
	_, err := c.Values()
	return cmp.Or(err, c.Check())
}

func (*ConfigSet) Records() record.Shape { return git.SettingShape() }

func (c *ConfigSet) Owns() []host.Thing { return c.Things(c.Name) }

func (c *ConfigSet) Minds(thing host.Thing) bool {
	return c.MayHold(thing) && slices.ContainsFunc(c.Owns(), func(own host.Thing) bool { return own.Name == thing.Name })
}

func (*ConfigSet) Seek(ctx context.Context, env *minion.Env, setting host.Thing) (bool, error) {
	return git.HasSetting(ctx, env, setting)
}

func (c *ConfigSet) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	wanted, _ := c.Values() // Validate has checked them
	place, err := locate(env, &c.Config)
	if err != nil {
		return states.Plan{}, err
	}
	current, err := c.Get(ctx, env.Env, c.Name)
	if err != nil {
		return states.Plan{}, err
	}
	key := git.Redact(string(c.Name))
	old := shown(key, current)
	now := shown(key, wanted)
	subject := fmt.Sprintf("'%s'", key)
	verb := "set to"
	values := value.Repr(now)
	if c.Global {
		subject = "Global key " + subject
	}
	if current == nil {
		verb = "added as"
	}
	if c.Value != nil {
		values = values[1 : len(values)-1]
	}
	if slices.Equal(current, wanted) {
		return states.Unchanged("%s is already set to %s", subject, values), nil
	}
	return states.Plan{
		Record:  place.tidying(ctx),
		Preview: states.Report{Comment: fmt.Sprintf("%s would be %s %s", subject, verb, values), Changes: modules.OldAndNew(old, now)},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			if err := place.guard(ctx, h, func() error { return c.Set(ctx, env.Env, h, c.Name, wanted) }); err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: fmt.Sprintf("%s was %s %s", subject, verb, values), Changes: value.NewDict().With(key, modules.OldAndNew(old, now))}, nil
		},
	}, nil
}

// locate returns where the settings are, and gives config the state's runas, whose own they may be.
func locate(env *states.Env, config *git.Config) (workplace, error) {
	if runas := env.Arguments.Field("runas"); config.User == "" && value.Truth(value.OrNone(runas)) {
		config.User = value.Text(runas)
	}
	if err := checkRepository(env.View(), *config); err != nil {
		return workplace{}, err
	}
	path, err := config.Place(env.View())
	return workplace{env, path}, err
}

// checkRepository keeps a setting from landing in a repository further up, and lets a preview wait for a clone.
func checkRepository(view host.FileView, config git.Config) error {
	if config.Global {
		return nil
	}
	if err := host.CheckLinks(view, config.Repo); err != nil {
		return err
	}
	if git.IsRepository(view, config.Repo, false) || git.IsRepository(view, config.Repo, true) {
		return nil
	}
	return host.Missing("%s is not a git repository", config.Repo)
}

// shown returns a key's values for a report, without credentials.
func shown(key string, values []string) value.Value {
	if values == nil {
		return value.None
	}
	texts := make([]string, len(values))
	for i, text := range values {
		texts[i] = git.Redact(text)
		if git.Key(key).HoldsSecret() {
			texts[i] = secret.Mask
		}
	}
	return value.Strings(texts)
}
