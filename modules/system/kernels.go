package system

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/pkgversion"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/pkg"
)

// imagePrefix comes before the release in the name of a kernel for apt. For dnf the release is a version.
const imagePrefix = "linux-image-"

// Kernels are the releases of a machine's kernels.
type Kernels struct {
	Active string
	// Installed is in rising order.
	Installed []string

	db *host.PackageDB
}

func ReadKernels(ctx context.Context, view host.View) (Kernels, error) {
	db, err := view.Packages(ctx)
	if err != nil {
		return Kernels{}, err
	}
	if db.Manager == host.Zypper {
		return Kernels{}, fmt.Errorf("with zypper, kernelpkg is %w, nor by Salt", args.ErrUnsupported)
	}
	k := Kernels{Active: db.Normalize(view.System().Release), db: db}
	k.Installed = k.releasesIn(db)
	if len(k.Installed) == 0 && view.RunMode().IsOffline() {
		k.Installed = []string{k.Active} // a simulated node lists few of its packages
	}
	return k, nil
}

// flavour returns cloud-amd64 for 6.1.0-9-cloud-amd64 and for 6.12.43+deb13-cloud-amd64.
func flavour(release string) string {
	for i := 1; i < len(release); i++ {
		if release[i-1] == '-' && unicode.IsLetter(rune(release[i])) {
			return release[i:]
		}
	}
	return ""
}

func isRelease(text string) bool { return text != "" && unicode.IsDigit(rune(text[0])) }

func (k Kernels) releasesIn(db *host.PackageDB) []string {
	if db.Manager.IsRPM() {
		return db.Installed[k.firstOf("kernel-core", "kernel")].Versions
	}
	var releases []string
	for name := range db.Installed {
		release, isImage := strings.CutPrefix(name, imagePrefix)
		if isImage && isRelease(release) && flavour(release) == flavour(k.Active) {
			releases = append(releases, release)
		}
	}
	return slices.SortedFunc(slices.Values(releases), k.compare)
}

// firstOf returns the first of the packages that is installed, or else kernel.
func (k Kernels) firstOf(names ...string) string {
	for _, name := range names {
		if _, present := k.db.Installed[name]; present {
			return name
		}
	}
	return "kernel"
}

// compare puts the empty release before all others.
func (k Kernels) compare(a, b string) int {
	if k.db.Manager.IsRPM() && a != "" && b != "" {
		return pkgversion.RPM(a, b)
	}
	return pkgversion.Deb(a, b)
}

// Latest returns the newest that is installed, or "".
func (k Kernels) Latest() string { return last(k.Installed) }

func last(releases []string) string {
	if len(releases) == 0 {
		return ""
	}
	return releases[len(releases)-1]
}

func (k Kernels) NeedsReboot() bool { return k.compare(k.Active, k.Latest()) < 0 }

// trackers returns the installed packages whose upgrade brings a new kernel, such as linux-image-generic-hwe-22.04.
func (k Kernels) trackers() []string {
	if k.db.Manager.IsRPM() {
		return []string{k.firstOf("kernel", "kernel-core")}
	}
	own := flavour(k.Active)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(k.db.Installed)), func(name string) bool {
		rest, isImage := strings.CutPrefix(name, imagePrefix)
		isVirtual := own == "generic" && strings.HasPrefix(rest, "virtual")
		return !isImage || rest != own && !strings.HasPrefix(rest, own+"-") && !isVirtual
	})
}

func newest(names ...string) pkg.Request {
	request := pkg.Request{Newest: true}
	for _, name := range names {
		request.Pkgs = append(request.Pkgs, pkg.Spec{Name: name})
	}
	return request
}

// Available returns the newest release that is installed or on offer. A tracker that is held brings none.
func (k Kernels) Available(ctx context.Context, env *minion.Env) (string, error) {
	trackers := k.trackers()
	if len(trackers) == 0 {
		trackers = []string{imagePrefix + flavour(k.Active)}
	}
	work, err := newest(trackers...).Resolve(ctx, env, host.RefreshOnce)
	if err != nil {
		return "", fmt.Errorf("cannot look for a successor of the kernel %s: %w", k.Active, err)
	}
	if len(work.Targets) == 0 || work.Targets[0].Unlisted {
		return k.Latest(), nil
	}
	offered, err := k.broughtBy(ctx, env.View(), work.Transaction)
	if err != nil {
		return "", err
	}
	return slices.MaxFunc([]string{k.Latest(), offered}, k.compare), nil
}

// broughtBy asks apt, since a tracker's version does not tell its kernel's release on Debian.
func (k Kernels) broughtBy(ctx context.Context, view host.View, transaction host.Transaction) (string, error) {
	if k.db.Manager.IsRPM() {
		return transaction.Targets[0].Version, nil
	}
	forecast, err := view.Forecast(ctx, transaction, k.db)
	if err != nil {
		return "", err
	}
	if forecast.Doubt != nil {
		return "", fmt.Errorf("%w; for now: %w", host.ErrDeferred, forecast.Doubt)
	}
	return last(k.releasesIn(forecast.After)), nil
}

// Upgrade installs the release that Available has named, and returns the packages that changed. The trackers come
// along, since on Ubuntu they bring most of the drivers.
func (k Kernels) Upgrade(ctx context.Context, env *minion.Env, h host.Host, release string) (*value.Dict, error) {
	names := k.trackers()
	if !k.db.Manager.IsRPM() {
		names = append(names, imagePrefix+release)
	}
	work, err := newest(names...).Resolve(ctx, env.On(h), host.RefreshNever)
	if err := cmp.Or(err, work.Refused); err != nil {
		return nil, err
	}
	if len(work.Targets) == 0 {
		return value.NewDict(), nil
	}
	return pkg.Run(ctx, h, work.Transaction)
}

// remove takes releases away in one transaction, and returns them as Salt names them.
func (k Kernels) remove(ctx context.Context, h host.Host, releases []string) (value.Value, error) {
	transaction := host.Transaction{Action: host.Purge}
	prefix := imagePrefix
	if k.db.Manager.IsRPM() {
		prefix = "kernel-"
	}
	removed := value.NewList()
	for _, release := range releases {
		transaction.Targets = append(transaction.Targets, k.partsOf(release)...)
		removed.Append(value.Str(prefix + release))
	}
	if len(transaction.Targets) > 0 {
		if err := h.ChangePackages(ctx, transaction); err != nil {
			return nil, err
		}
	}
	return value.NewDict().With("removed", removed), nil
}

// partsOf includes the modules: for them Ubuntu's apt would install the unsigned image in the signed one's place.
func (k Kernels) partsOf(release string) (parts []host.PackageTarget) {
	for _, name := range slices.Sorted(maps.Keys(k.db.Installed)) {
		found := k.db.Installed[name]
		switch {
		case strings.HasPrefix(name, "linux-") && strings.HasSuffix(name, "-"+release):
			parts = append(parts, host.PackageTarget{Name: name, Version: found.Version()})
		case isRPMPart(name) && slices.Contains(found.Versions, release):
			parts = append(parts, host.PackageTarget{Name: name, Version: release})
		}
	}
	return parts
}

func isRPMPart(name string) bool {
	return name == "kernel" || name == "kernel-core" || strings.HasPrefix(name, "kernel-modules")
}
