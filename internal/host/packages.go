package host

import (
	"context"
	"strings"
	"time"
)

// PackageView reads the package database and the lists of what repositories offer.
//
// Those lists are a cache: a real host refreshes them when a query asks for it, and a preview never does.
type PackageView interface {
	// PackageManager says which family of tools the machine uses.
	PackageManager() (PackageManager, error)
	// Packages returns what is installed. Do not change it.
	Packages(context.Context) (*PackageDB, error)
	// ExpectOffer says that Offers will be asked about name, so that one query can answer for many.
	ExpectOffer(name string)
	// Offers looks up names in the repositories.
	Offers(ctx context.Context, names []string, from Repositories) (Catalog, error)
	// Forecast asks the resolver what a transaction would make of the database that Packages has returned.
	Forecast(context.Context, Transaction, *PackageDB) (Forecast, error)
	// InspectPackage reads the name and version of a package file. A simulated host answers ErrDeferred.
	InspectPackage(context.Context, Content) (name, version string, err error)
}

// PackageWriter installs and removes packages.
type PackageWriter interface {
	// RefreshPackageLists returns the package manager's account of the refresh, if one was due.
	RefreshPackageLists(context.Context, Repositories) (string, error)
	// ChangePackages runs a transaction, which no signal cuts short. Part of it may have happened despite an error.
	ChangePackages(context.Context, Transaction) error
	// Shares says how many of some installations, from the first, leave the same machine if one transaction makes them.
	// It names the packages that each brings, but perhaps not all of the last. It may download them, and may answer nil.
	Shares(context.Context, []Transaction) [][]string
	// RefreshAhead starts a refresh that a later state will ask for, if the machine can do that meanwhile.
	RefreshAhead(context.Context, Repositories)
	// FinishPackages does what transactions with a Later have put off. A run ends with it.
	FinishPackages(context.Context) error
	// HoldPackages keeps packages at their versions, or releases them.
	HoldPackages(ctx context.Context, names []string, hold bool) error
}

// PackageManager is a family of package tools.
type PackageManager string

// The package managers.
const (
	Apt    PackageManager = "apt"
	DNF    PackageManager = "dnf"
	Zypper PackageManager = "zypper"
)

// IsRPM reports whether the manager's packages are rpm's.
func (m PackageManager) IsRPM() bool { return m == DNF || m == Zypper }

// PatternPrefix starts the name under which a pattern of zypper's counts as a package.
const PatternPrefix = "pattern:"

// PackageDB is what a machine has installed. A package of a foreign architecture has that in its name,
// as in libc6:i386 or glibc.i686.
type PackageDB struct {
	Manager PackageManager
	// Arch is the native architecture, as the manager spells it.
	Arch      string
	Installed map[string]Package
	// Residual holds the versions of packages that are not installed and have left files: their
	// configuration, or whatever a failed installation got to.
	Residual map[string]string
	// Broken marks the failed installations among those.
	Broken map[string]bool
	Held   map[string]bool
	// Interrupted says that dpkg was killed, and has left work for Mend.
	Interrupted bool
}

// NewPackageDB returns an empty database.
func NewPackageDB(manager PackageManager, arch string) *PackageDB {
	return &PackageDB{
		Manager: manager, Arch: arch,
		Installed: map[string]Package{}, Residual: map[string]string{}, Broken: map[string]bool{}, Held: map[string]bool{},
	}
}

// Package is an installed package.
type Package struct {
	// Versions is in rising order. Only rpm installs more than one, as it does with kernels.
	Versions []string
	// Provides lists other names for the package, as dpkg writes them: "awk, editor (= 1)".
	Provides string
	// Control holds dpkg's fields of a package that only a Forecast has installed.
	Control string
}

// Version returns the highest version, or "" for the zero Package.
func (p Package) Version() string {
	if len(p.Versions) == 0 {
		return ""
	}
	return p.Versions[len(p.Versions)-1]
}

// Normalize drops an architecture that goes without saying.
func (db *PackageDB) Normalize(name string) string {
	suffixes := []string{":" + db.Arch, ":all", ":any"}
	if db.Manager.IsRPM() {
		suffixes = []string{"." + db.Arch, "." + db.Arch + "_v2", "." + db.Arch + "_v3", ".noarch"}
	}
	for _, suffix := range suffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// CutRPMArch splits a name before the dot of a second architecture, if it has one.
func CutRPMArch(name string) (bare, arch string) {
	for _, arch := range []string{".i686", ".i586", ".i386", ".armv7hl", ".s390"} {
		if bare, ok := strings.CutSuffix(name, arch); ok {
			return bare, arch
		}
	}
	return name, ""
}

// Provider returns the first installed package that provides name, or "".
func (db *PackageDB) Provider(name string) string {
	first := ""
	for provider, installed := range db.Installed {
		for provided := range strings.SplitSeq(installed.Provides, ", ") {
			if bare, _, _ := strings.Cut(provided, " "); bare == name && (first == "" || provider < first) {
				first = provider
			}
		}
	}
	return first
}

// Refresh says when package lists are fetched anew.
type Refresh uint8

const (
	RefreshNever Refresh = iota
	// RefreshOnce refreshes once in a run, and again after a repository or key has changed.
	RefreshOnce
	RefreshAlways
)

// Repositories selects where packages come from, and how fresh the lists must be.
type Repositories struct {
	Refresh Refresh
	// ReadOnly also keeps dnf and zypper from fetching lists that they lack.
	ReadOnly bool
	// MaxAge spares the refresh of younger lists, unless a repository has changed since.
	MaxAge time.Duration
	// From is apt's target release, or the only repositories for dnf and zypper, joined by commas.
	From string
	// ImportKeys lets zypper trust the keys that repositories present while it refreshes them.
	ImportKeys bool
	// Enable, Disable, DisableExcludes and Settings are dnf's options of those names, and its --setopt.
	Enable, Disable, Settings []string
	DisableExcludes           string
}

// Catalog is what repositories offer under some names.
type Catalog struct {
	// Offers lacks the names that are unknown, and may hold others. Do not change it.
	Offers    map[string]Offer
	Certainty Certainty
	// Listed is false if the machine has no package lists at all.
	Listed bool
}

// Certainty says how far a Catalog can be believed.
type Certainty uint8

const (
	// ListsCurrent means that what is not listed cannot be installed.
	ListsCurrent Certainty = iota
	// ListsOutdated means that a real run would refresh the lists first.
	ListsOutdated
	// ListsSimulated means that every name and version counts as on offer.
	ListsSimulated
)

// Offer is what can be installed under one name.
type Offer struct {
	// Candidate is the version that the manager would choose. A virtual package has none.
	Candidate string
	// Versions is in falling order.
	Versions []string
}

// PackageAction is what a Transaction does.
type PackageAction uint8

const (
	Install PackageAction = iota
	Remove
	// Purge also removes configuration files.
	Purge
	// Upgrade brings the whole machine up to date, or only the targets if there are any.
	Upgrade
	// DistUpgrade may also install and remove packages for that.
	DistUpgrade
	// Autoremove removes dependencies that nothing needs any more; Autopurge, their configuration too.
	Autoremove
	Autopurge
	// Mend only finishes what an interrupted transaction has left.
	Mend
)

// Removes reports whether the action installs nothing.
func (a PackageAction) Removes() bool {
	return a == Remove || a == Purge || a == Autoremove || a == Autopurge
}

// Transaction is one run of the package manager.
type Transaction struct {
	Action  PackageAction
	Targets []PackageTarget
	Repositories
	// Later names the packages that the run's further states are to install.
	Later []string
	// Recommends overrides the machine's setting for weak dependencies.
	Recommends *bool
	// SkipVerify accepts packages without a valid signature.
	SkipVerify bool
	// NewConfig replaces configuration files that were edited.
	NewConfig               bool
	Reinstall, DownloadOnly bool
	AllowDowngrades         bool
	// ChangeHeld lets targets that are held change. They stay held.
	ChangeHeld bool
	// KeepOthers refuses an installation that would remove any package.
	KeepOthers bool
	// KeepVendor keeps zypper from moving a package to another vendor.
	KeepVendor bool
	// Env holds NAME=value pairs for the package manager and the packages' scripts.
	Env []string
}

// PackageTarget is one package of a Transaction.
type PackageTarget struct {
	Name string
	// Version is exact. It is empty for a virtual package, and in an upgrade.
	Version string
	// File is the package itself, if it comes from no repository.
	File Content
	// Unlisted marks a preview's guess at what newer lists will offer.
	Unlisted bool
}
