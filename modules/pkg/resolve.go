package pkg

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/pkgversion"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/modules/cp"
)

// Request is a wish for packages to be installed.
type Request struct {
	Selection
	Options
	AllowUpdates  bool             `salt:"allow_updates" doc:"Accept an installed version that is newer than the one named."`
	Reinstall     bool             `salt:"reinstall" doc:"Install the packages again, even if they are there."`
	OnlyUpgrade   bool             `salt:"only_upgrade" doc:"Leave out the packages that are not installed."`
	Debconf       string           `salt:"debconf" doc:"A file of debconf selections to load before installing."`
	AllowRemovals *bool            `salt:"allow_removals" doc:"Set to false to refuse an installation that would remove another package. Salt has no such argument."`
	VerifySSL     *bool            `salt:"verify_ssl" doc:"Set to false to accept any certificate of a server of sources."`
	_             args.Inert       `salt:"resolve_capabilities|watch_flags|batch|report_reboot_exit_codes"`
	_             args.Unsupported `salt:"pkg_verify|diff_attr"`

	// Newest makes every package without a version a wish for the latest.
	Newest bool
	// Insisting makes it a failure that OnlyUpgrade leaves out a package.
	Insisting bool
	// Holding is whether the packages are to be held afterwards, if the state says.
	Holding *bool
}

// Work is what a Request comes to on a machine.
type Work struct {
	host.Transaction
	// Satisfied holds the packages that are already as wished.
	Satisfied []Spec
	// Refused names the packages that were left out because they are held, or not there to be upgraded.
	Refused error
	// Warnings says what a preview could not look up.
	Warnings []string
	// Outdated marks an answer from lists that a real run would refresh first.
	Outdated bool
}

// resolver works out one Request.
type resolver struct {
	Request
	env   *minion.Env
	db    *host.PackageDB
	order pkgversion.Order
	work  Work
}

// Resolve chooses the exact versions to install. If all packages are there, it starts no process.
// The lists are refreshed by the given policy, unless the request has its own.
func (r Request) Resolve(ctx context.Context, env *minion.Env, refresh host.Refresh) (Work, error) {
	db, err := env.View().Packages(ctx)
	if err != nil {
		return Work{}, err
	}
	specs, err := r.Specs(db)
	if err != nil {
		return Work{}, err
	}
	res := resolver{Request: r, env: env, db: db, order: orderOf(db.Manager)}
	res.work.Transaction = r.Transaction(host.Install)
	res.work.ChangeHeld = false // until a target needs it
	res.work.KeepOthers = r.AllowRemovals != nil && !*r.AllowRemovals
	res.work.Reinstall = r.Reinstall
	open, err := res.settleLocally(ctx, specs)
	if err != nil || len(open) == 0 && len(res.work.Targets) == 0 {
		return res.work, err
	}
	// A package file also needs the lists, for its dependencies.
	catalog, err := env.View().Offers(ctx, Names(open), r.Repositories(refresh))
	if err != nil {
		return Work{}, err
	}
	res.work.Outdated = catalog.Certainty == host.ListsOutdated
	var faults []error
	for _, spec := range open {
		faults = append(faults, res.choose(spec, catalog))
	}
	return res.work, errors.Join(faults...)
}

// settleLocally deals with the packages that need no fresh lists, and returns the others.
func (r *resolver) settleLocally(ctx context.Context, specs []Spec) (open []Spec, err error) {
	for _, spec := range specs {
		spec.Version.Latest = spec.Version.Latest || r.Newest && spec.Version.Any()
		installed, present := r.db.Installed[spec.Name]
		switch {
		case spec.Source != "":
			err = r.chooseFile(ctx, spec)
		case !present && r.OnlyUpgrade && r.Insisting:
			err := host.Missing("the package %s is not installed, and only_upgrade is set", spec.Name)
			r.work.Refused = errors.Join(r.work.Refused, err)
		case !present && (r.OnlyUpgrade || r.knownVirtual(ctx, spec)),
			present && !spec.Version.Latest && !r.Reinstall && r.accepts(spec, installed):
			r.work.Satisfied = append(r.work.Satisfied, spec)
		default:
			open = append(open, spec)
		}
		if err != nil {
			return nil, err
		}
	}
	return open, nil
}

func (r *resolver) accepts(spec Spec, installed host.Package) bool {
	condition := spec.Version.Condition
	if r.AllowUpdates {
		condition = condition.OrNewer()
	}
	return condition.First(r.order, installed.Versions...) != ""
}

// knownVirtual reports whether an installed package stands for the name. One that merely provides the
// name of a real package, as vim-nox does for vim, does not.
func (r *resolver) knownVirtual(ctx context.Context, spec Spec) bool {
	if !spec.Version.Any() || r.db.Provider(spec.Name) == "" {
		return false
	}
	catalog, err := r.env.View().Offers(ctx, []string{spec.Name}, r.work.Repositories)
	return err == nil && len(catalog.Offers[spec.Name].Versions) == 0 && catalog.Listed
}

func (r *resolver) chooseFile(ctx context.Context, spec Spec) error {
	file, err := r.fetch(ctx, spec.Source)
	var name, version string
	if err == nil {
		name, version, err = r.env.View().InspectPackage(ctx, file)
	}
	installed := r.db.Installed[spec.Name]
	switch {
	case errors.Is(err, host.ErrDeferred):
		version = pkgversion.Condition{}.First(r.order, installed.Version(), "1.0")
	case err != nil:
		return err
	case r.db.Normalize(name) != spec.Name:
		return fmt.Errorf("%s holds the package %s, not %s", cp.Redact(spec.Source), r.db.Normalize(name), spec.Name)
	}
	newer := r.AllowUpdates && r.order(installed.Version(), version) > 0
	if (newer || slices.Contains(installed.Versions, version)) && !r.Reinstall {
		r.work.Satisfied = append(r.work.Satisfied, spec)
		return nil
	}
	r.add(spec, host.PackageTarget{Name: spec.Name, Version: version, File: file})
	return nil
}

func (r *resolver) fetch(ctx context.Context, location string) (host.Content, error) {
	source := cp.Source{Candidates: []cp.Candidate{{URL: location}}, SkipVerify: true, VerifySSL: r.VerifySSL}
	file, err := source.Resolve(ctx, r.env.In(r.Saltenv), "")
	if err != nil {
		return nil, err
	}
	return file.Content(ctx)
}

// choose picks a version from the catalog: the package manager's own choice if that will do, else the highest.
func (r *resolver) choose(spec Spec, catalog host.Catalog) error {
	offer, known := catalog.Offers[spec.Name]
	installed, present := r.db.Installed[spec.Name]
	version := spec.Version.First(r.order, append([]string{offer.Candidate}, offer.Versions...)...)
	if spec.Version.Any() {
		version = offer.Candidate
	}
	virtual := known && len(offer.Versions) == 0 && spec.Version.Any() && catalog.Listed
	switch {
	case spec.Version.Latest && present && !r.Reinstall && r.order(version, installed.Version()) <= 0,
		virtual && r.db.Provider(spec.Name) != "":
		r.work.Satisfied = append(r.work.Satisfied, spec)
		return nil
	case virtual, version != "":
	case catalog.Certainty == host.ListsCurrent && len(offer.Versions) == 0:
		return host.Missing("no repository has the package %s", spec.Name)
	case catalog.Certainty == host.ListsCurrent:
		return host.Missing("no repository has %s; the versions are %s", spec, strings.Join(offer.Versions, ", "))
	default:
		r.add(spec, host.PackageTarget{Name: spec.Name, Version: spec.Version.Example(r.order), Unlisted: true})
		if catalog.Certainty == host.ListsOutdated {
			r.work.Warnings = append(r.work.Warnings, fmt.Sprintf("%s is not in the package lists, which a dry run does not refresh", spec))
		}
		return nil
	}
	r.add(spec, host.PackageTarget{Name: spec.Name, Version: version})
	return nil
}

func (r *resolver) add(spec Spec, target host.PackageTarget) {
	current := r.db.Installed[target.Name].Version()
	if r.db.Broken[target.Name] {
		current = r.db.Residual[target.Name]
	}
	moves := current != "" && current != target.Version
	switch {
	case !r.db.Held[target.Name]:
	case r.mayLiftHold(spec), r.db.Manager == host.Apt && !moves:
		r.work.ChangeHeld = true
	case !moves:
	case r.db.Manager == host.DNF && target.File == nil:
		// That is left to dnf, whose lock may be on the very version that is wanted.
		r.work.Warnings = append(r.work.Warnings, fmt.Sprintf("%s is held, so dnf may refuse version %s; update_holds allows it", target.Name, target.Version))
	default:
		r.work.Refused = errors.Join(r.work.Refused, host.StaysHeld(target.Name, "change from "+current+" to "+target.Version))
		return
	}
	r.work.Targets = append(r.work.Targets, target)
	if r.order(target.Version, current) < 0 {
		r.work.AllowDowngrades = true
	}
}

// mayLiftHold reports whether the request asks for the change of a held package. On apt, formulas move a
// package that they hold themselves by naming another version.
func (r *resolver) mayLiftHold(spec Spec) bool {
	switch {
	case r.Holding != nil && !*r.Holding:
		return true
	case r.UpdateHolds != nil:
		return *r.UpdateHolds
	}
	return r.Holding != nil && r.db.Manager == host.Apt && !spec.Version.Latest
}

// Lacking returns the names of the targets that db does not have as they should be.
func Lacking(db *host.PackageDB, targets []host.PackageTarget) (names []string) {
	for _, target := range targets {
		if !db.Has(target) {
			names = append(names, target.Name)
		}
	}
	return names
}

// expanded replaces each name that has a * with the packages that match it.
func (s Selection) expanded(db *host.PackageDB) Selection {
	given := s.Pkgs
	if s.Pkgs == nil && s.Sources == nil {
		given = []Spec{{Name: s.Name, Version: s.Version}}
	}
	s.Pkgs = []Spec{}
	for _, spec := range given {
		if strings.Trim(spec.Name, "*") == "" || !strings.Contains(spec.Name, "*") { // a lone * stays, and is refused
			s.Pkgs = append(s.Pkgs, spec)
			continue
		}
		for _, name := range append(slices.Sorted(maps.Keys(db.Installed)), slices.Sorted(maps.Keys(db.Residual))...) {
			if pattern.Glob(spec.Name, name) {
				s.Pkgs = append(s.Pkgs, Spec{Name: name, Version: spec.Version})
			}
		}
	}
	return s
}

// Removals returns those of the packages that are there. That includes any whose installation failed
// halfway, which dpkg would otherwise retry for ever.
func (s Selection) Removals(db *host.PackageDB, action host.PackageAction) (targets []host.PackageTarget, err error) {
	specs, err := s.expanded(db).Specs(db)
	for _, spec := range specs {
		versions := db.Installed[spec.Name].Versions
		if residue, ok := db.Residual[spec.Name]; ok && (action == host.Purge || db.Broken[spec.Name]) {
			versions = []string{residue}
		}
		for _, version := range versions {
			if spec.Version.First(orderOf(db.Manager), version) != "" {
				targets = append(targets, host.PackageTarget{Name: spec.Name, Version: version})
			}
		}
	}
	return targets, err
}
