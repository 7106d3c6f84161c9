package pkg

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/modules/pkg"
	"gosalt/states"
)

type Installed struct {
	pkg.Request
	Hold *bool `salt:"hold" doc:"Whether the packages are held at their versions. Left out, that stays as it is."`
}

type Latest struct{ Installed }

// Validate also marks the request as one for the newest versions.
func (l *Latest) Validate() error {
	l.Newest = true
	l.Insisting = true
	l.Version = pkg.Version{}
	if l.Sources != nil {
		return errors.New("pkg.latest takes no sources; use pkg.installed")
	}
	return nil
}

func (i Installed) Owns() []host.Thing { return things(i.Selection) }

func (i Installed) Announce(view host.View) {
	specs, _ := i.Specs(nil) // Plan reports a bad name
	for _, spec := range specs {
		view.ExpectOffer(spec.Name)
	}
}

// Start leaves a machine alone that still lacks the packages, since its repositories may be yet to come.
func (l Latest) Start(ctx context.Context, h host.Host) {
	if db, err := h.Packages(ctx); err == nil && len(l.missing(db)) == 0 && len(l.Owns()) > 0 {
		h.RefreshAhead(ctx, l.Repositories(host.RefreshOnce))
	}
}

func (i Installed) missing(db *host.PackageDB) (names []string) {
	specs, _ := i.Specs(db) // Plan reports a bad name
	for _, spec := range specs {
		if _, has := db.Installed[spec.Name]; !has && spec.Source == "" && !i.OnlyUpgrade {
			names = append(names, spec.Name)
		}
	}
	return names
}

func (i Installed) request() pkg.Request {
	i.Holding = i.Hold
	return i.Request
}

func (i Installed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	work, err := i.request().Resolve(ctx, env.Env, host.RefreshOnce)
	if err != nil {
		return states.Plan{}, err
	}
	db, err := env.View().Packages(ctx)
	if err != nil {
		return states.Plan{}, err
	}
	job := &installation{Installed: i, env: env, work: work, early: batchOf(env).doneFor(db, work.Satisfied)}
	job.findHolds(db)
	switch {
	case len(job.names()) > 0 || len(job.holds.names) > 0:
		return job.plan(ctx, db)
	case work.Refused != nil:
		return states.Plan{}, work.Refused
	case db.Interrupted:
		return planMending(i.Options), nil
	}
	return states.Unchanged("%s%s", i.nothingToDo(work.Satisfied), caveat(work.Outdated)), nil
}

func (i Installed) nothingToDo(satisfied []pkg.Spec) string {
	switch {
	case len(satisfied) == 0:
		return "No packages to install provided"
	case i.Newest && len(satisfied) == 1:
		return fmt.Sprintf("Package %s is already up-to-date", satisfied[0].Name)
	case i.Newest:
		return fmt.Sprintf("All packages are up-to-date (%s).", listed(pkg.Names(satisfied)))
	case slices.ContainsFunc(satisfied, func(spec pkg.Spec) bool { return !spec.Version.Any() }):
		return "All specified packages are already installed and are at the desired version"
	}
	return "All specified packages are already installed"
}
