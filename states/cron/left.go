package cron

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cron"
	"gosalt/modules/kit/record"
	"gosalt/states"
)

const placePrefix = "the crontab of "

func (o Owner) place() string { return placePrefix + o.User }

func (i Identity) thing() host.Thing {
	return host.Thing{Kind: host.CronThing, Name: cmp.Or(i.job().Identifier, strings.TrimSpace(i.Command)), Place: i.place()}
}

func (p Present) Owns() []host.Thing { return []host.Thing{p.thing()} }

func (Present) Records() record.Shape { return record.InFiles(host.CronThing) }

func (Present) Seek(ctx context.Context, env *minion.Env, job host.Thing) (found bool, err error) {
	_, err = cron.Edit(ctx, env, strings.TrimPrefix(job.Place, placePrefix), func(tab cron.Crontab) error {
		found = tab.RemoveJob(cron.Job{Command: job.Name, Identifier: job.Name}) == cron.Removed
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return found, err
}

func (a Absent) Removes(thing host.Thing) bool { return thing == a.thing() }

func (Absent) Prunes(_ context.Context, _ *minion.Env, job host.Thing, _ []host.Thing) (*value.Dict, error) {
	arguments := states.Naming(host.CronThing, job)
	if arguments != nil {
		arguments.With("user", value.Str(strings.TrimPrefix(job.Place, placePrefix)))
	}
	return arguments, nil
}

func (f File) Minds(thing host.Thing) bool {
	return thing.Place == f.place()
}

func (EnvAbsent) Twin() states.Twin {
	return states.Twin{Kind: "cron variable", Place: "user", Prefix: placePrefix, Prunable: true}
}

func (e EnvPresent) Owns() []host.Thing {
	return []host.Thing{EnvAbsent{}.Twin().Thing(e.Name, e.User)}
}
