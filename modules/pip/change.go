package pip

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
)

// packagesIn names records by their normal names. They hold only what a simulation has made of packages; the
// real ones are read from their folders.
func packagesIn(place string) record.Kind[Package] {
	none := func(context.Context, *minion.Env, string) (*Package, error) { return nil, nil }
	return record.Kind[Package]{Name: "Python package", Place: place, Get: none}
}

func Shape() record.Shape { return packagesIn("").Shape() }

func foreseenIn(view host.View, place string) []string {
	return view.Recalled(packagesIn(place).Name, place)
}

// withForeseen returns the packages as earlier states of a simulation have left them.
func (i Installed) withForeseen(ctx context.Context, env *minion.Env, place string) (Installed, error) {
	names := foreseenIn(env.View(), place)
	if len(names) == 0 {
		return i, nil
	}
	visible := i.visible()
	for _, name := range names {
		found, err := packagesIn(place).Find(ctx, env, name)
		if err != nil {
			return nil, err
		}
		delete(visible, normalName(name))
		if found != nil {
			found.Name = cmp.Or(found.Name, name)
			visible[normalName(name)] = *found
		}
	}
	return Installed{visible}, nil
}

// keep prepares gosalt undo. Only in a virtual environment is it known which files pip writes.
func keep(ctx context.Context, h host.Host, place string) {
	if root := host.Path(place); sysconf.Exists(h, root.Join("pyvenv.cfg")) {
		host.KeepWhole(ctx, h, root, ".")
		return
	}
	host.KeepLost(ctx, h, host.Thing{Kind: "packages of", Name: place}, "only those of a virtual environment are kept")
}

func checked(ctx context.Context, h host.Host, said *string) starter {
	return func(command host.Command) (err error) {
		*said, err = tool.Run(ctx, h, command)
		return err
	}
}

// Change runs pip install, and returns the packages that it wrote, even if it then failed.
func (i Installation) Change(ctx context.Context, env *minion.Env, h host.Host, before Installed) ([]Package, error) {
	place, err := i.Place(h)
	if err != nil {
		return nil, err
	}
	wanted, doubt, err := i.expect(ctx, env, before)
	if err != nil {
		return nil, err
	}
	if i.Target != "" {
		host.KeepWhole(ctx, h, i.Target, ".")
	} else {
		keep(ctx, h, place)
	}
	var outcome error
	// Not the host that Become offers: a simulation cannot tell which files and dependencies come too.
	failure := packagesIn(place).Become(ctx, h, wanted, func(context.Context, host.Host) error {
		outcome = i.install(ctx, env, h, checked(ctx, h, new(string)))
		if outcome == nil {
			outcome = i.replaceRevisions(ctx, env, h)
		}
		return outcome
	})
	after, err := i.Installed(ctx, env, h)
	if err != nil {
		return nil, cmp.Or(failure, err)
	}
	written := after.Since(before)
	for n := range written {
		written[n], _ = written[n].Exact(h) // the folder's name will do
	}
	if !errors.Is(outcome, host.ErrDeferred) {
		return written, failure
	}
	needed, err := i.Needed(ctx, env, after)
	if needed {
		doubt = cmp.Or(doubt, host.ErrDeferred)
	}
	return written, cmp.Or(failure, err, doubt)
}

// replaceRevisions follows an installation, in which pip skips another revision that has the same version.
func (i Installation) replaceRevisions(ctx context.Context, env *minion.Env, h host.Host) error {
	installed, err := i.Installed(ctx, env, h)
	if err != nil {
		return err
	}
	wanted, err := i.All(ctx, env)
	i.Packages = slices.DeleteFunc(wanted, func(r Requirement) bool { return !r.isAtOtherRevision(h, installed) })
	if err != nil || len(i.Packages) == 0 || i.keepsOld() {
		return err
	}
	i.Files = nil
	i.Editable = nil
	i.ForceReinstall = true
	i.NoDeps = true
	return i.install(ctx, env, h, checked(ctx, h, new(string)))
}

// keepsOld reports whether pip leaves a package's files as they are, whichever version it is asked for.
func (i Installation) keepsOld() bool {
	return i.Target != "" && !i.Upgrade && !slices.Contains(i.ExtraArgs, "--upgrade") && !slices.Contains(i.ExtraArgs, "-U")
}

// expect returns the records that pip will leave, as far as the requirements tell. A doubt is why a preview
// cannot be sure that pip has anything to do.
func (i Installation) expect(ctx context.Context, env *minion.Env, before Installed) (wanted map[string]*Package, doubt, err error) {
	requirements, err := i.All(ctx, env)
	wanted = map[string]*Package{}
	for _, requirement := range slices.Concat(requirements, i.Editable) {
		name, clauses := requirement.Parts()
		if name == "" || requirement.MetBy(before) && !i.Upgrade {
			continue
		}
		// pip would write the new metadata beside the old code, and report success. Only it can judge a marker.
		if old, ok := before.Find(name); ok && old.Version != "" && i.keepsOld() && !strings.Contains(string(requirement), ";") {
			return nil, nil, fmt.Errorf("%s holds %s, which pip replaces only with upgrade: true", i.Target, old)
		}
		now := &Package{Name: name, Meets: clauses}
		if old, ok := before.Find(name); ok && old.Version == "" {
			if both := slices.Concat(old.Meets, clauses); !contradict(both) {
				now.Meets = slices.Compact(slices.Sorted(slices.Values(both)))
			}
			if env.View().RunMode().IsPreview() && len(env.View().Unforeseen()) > 0 {
				doubt = host.Missing("it is not yet known which version of %s is installed", name)
			}
		}
		for _, clause := range clauses {
			if exact, ok := strings.CutPrefix(clause, "=="); ok && !strings.HasSuffix(exact, "*") {
				now = &Package{Name: name, Version: strings.TrimPrefix(exact, "=")}
			}
		}
		wanted[normalName(name)] = now
	}
	return wanted, doubt, err
}

// Remove runs pip uninstall, and returns what it printed.
func (e Environment) Remove(ctx context.Context, env *minion.Env, h host.Host, sources Sources, names []string) (string, error) {
	place, err := e.Place(h)
	if err != nil {
		return "", err
	}
	selection := Selection{Environment: e}
	gone := map[string]*Package{}
	for _, name := range names {
		selection.Packages = append(selection.Packages, Requirement(name))
		gone[normalName(name)] = nil
	}
	keep(ctx, h, place)
	var said string
	err = packagesIn(place).Become(ctx, h, gone, func(context.Context, host.Host) error {
		return selection.uninstall(ctx, env, h, sources, checked(ctx, h, &said))
	})
	return said, err
}

// MakeEnvironment runs the command that makes a virtual environment. On a simulated host, foresee writes its
// files, and it has no package but pip.
func MakeEnvironment(ctx context.Context, h host.Host, root host.Path, command host.Command, foresee func() error) error {
	fresh := map[string]*Package{}
	for _, name := range foreseenIn(h, string(root)) {
		fresh[name] = nil
	}
	fresh["pip"] = &Package{Name: "pip"}
	return packagesIn(string(root)).Become(ctx, h, fresh, func(context.Context, host.Host) error {
		_, err := tool.Run(ctx, h, command)
		if errors.Is(err, host.ErrDeferred) {
			return cmp.Or(foresee(), err)
		}
		return err
	})
}

func (i Installed) visible() map[string]Package {
	visible := map[string]Package{}
	for _, folder := range slices.Backward(i) {
		maps.Copy(visible, folder)
	}
	return visible
}
