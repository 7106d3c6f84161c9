package pkg

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/pkgversion"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
)

// Version is a version argument: a condition, or "latest".
type Version struct {
	pkgversion.Condition
	Latest bool
}

// False and the empty text stand for any version.
func (v *Version) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	text, err := args.Text(given)
	v.Latest = text == "latest"
	if err == nil && !v.Latest {
		v.Condition, err = pkgversion.ParseCondition(text)
	}
	return err
}

// Spec is one package as a state asks for it.
type Spec struct {
	Name    string
	Version Version
	// Source is the URL or path of a package file.
	Source string
}

// DecodeArg takes a name or a mapping of one name to its version.
func (s *Spec) DecodeArg(given value.Value) (err error) {
	if dict, ok := given.(*value.Dict); ok {
		if dict.Len() != 1 {
			return errors.New("each item is a name, or one name with its version")
		}
		entry := dict.Entries()[0]
		given = entry.Key
		err = s.Version.DecodeArg(entry.Value)
	}
	name, nameErr := args.Text(given)
	s.Name = name
	return errors.Join(err, nameErr)
}

func (s Spec) String() string { return s.Name + s.Version.String() }

// normalize splits apt's name=version, and refuses a name that a package manager could take for anything else.
func (s Spec) normalize() (Spec, error) {
	var err error
	if name, version, ok := strings.Cut(s.Name, "="); ok && s.Version.Any() {
		s.Name = name
		err = s.Version.DecodeArg(value.Str(version))
	}
	const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	// apt-get reads a final "-" as a wish to remove the package.
	if s.Name == "" || strings.HasSuffix(s.Name, "-") || !strings.Contains(alphanumerics, s.Name[:1]) || strings.Trim(s.Name, alphanumerics+"+-._:()") != "" {
		return s, fmt.Errorf("%q is not the name of a package", s.Name)
	}
	kind, _, prefixed := strings.Cut(s.Name, ":")
	if prefixed && (kind == "product" || kind == "srcpackage") {
		return s, fmt.Errorf("%s: a %s of zypper's is %w; name its package", s.Name, kind, args.ErrUnsupported)
	}
	return s, err
}

// FileSpec is an item of sources.
type FileSpec Spec

// DecodeArg takes a mapping of one name to its file.
func (s *FileSpec) DecodeArg(given value.Value) (err error) {
	dict, ok := given.(*value.Dict)
	if !ok || dict.Len() != 1 {
		return errors.New("each item is one package name with its URL or path")
	}
	entry := dict.Entries()[0]
	s.Name = value.Text(entry.Key)
	s.Source, err = args.Text(entry.Value)
	return err
}

// Selection holds the arguments that name packages.
type Selection struct {
	Name        string     `salt:"name" doc:"The package, unless pkgs or sources is given."`
	Version     Version    `salt:"version" doc:"Its version: 1.2-1, 1.2*, >=1.2, several such conditions joined by commas, or latest."`
	Pkgs        []Spec     `salt:"pkgs" doc:"Several packages for one transaction, each a name or a name with its version."`
	Sources     []FileSpec `salt:"sources" doc:"Package files, each a name with a salt:// or http(s):// URL or a path."`
	IgnoreEpoch *bool      `salt:"ignore_epoch" doc:"Compare versions without their epochs. By default only an exact version that has none does."`
	Saltenv     string     `salt:"saltenv" doc:"The environment that a salt:// URL is looked up in."`
	_           args.Inert `salt:"normalize|split_arch|skip_suggestions|with_origin"`
}

// Specs returns the packages, whose names are checked. With db, they are also spelt as it spells them.
func (s Selection) Specs(db *host.PackageDB) ([]Spec, error) {
	if len(s.Pkgs) > 0 && len(s.Sources) > 0 {
		return nil, errors.New(`only one of "pkgs" and "sources" is permitted`)
	}
	specs := append([]Spec(nil), s.Pkgs...)
	for _, source := range s.Sources {
		specs = append(specs, Spec(source))
	}
	if s.Pkgs == nil && s.Sources == nil {
		specs = []Spec{{Name: s.Name, Version: s.Version}}
	}
	for i, spec := range specs {
		spec, err := spec.normalize()
		if err != nil {
			return nil, err
		}
		spec.Version.IgnoreEpoch = s.IgnoreEpoch
		if db != nil {
			spec.Name = db.Normalize(spec.Name)
		}
		specs[i] = spec
	}
	return specs, nil
}

// Names returns the specs' names.
func Names(specs []Spec) []string {
	names := make([]string, len(specs))
	for i, spec := range specs {
		names[i] = spec.Name
	}
	return names
}

// Origin holds the arguments that choose repositories.
type Origin struct {
	Refresh         *bool            `salt:"refresh" doc:"Whether to fetch the package lists first."`
	CacheValidTime  time.Duration    `salt:"cache_valid_time" doc:"Do not refresh lists that are younger than this many seconds, unless a repository has changed."`
	FromRepo        []string         `salt:"fromrepo|repo" doc:"apt's target release, or the only repositories for dnf and zypper."`
	EnableRepo      []string         `salt:"enablerepo" doc:"Repositories that dnf is to use as well."`
	DisableRepo     []string         `salt:"disablerepo" doc:"Repositories that dnf is not to use."`
	DisableExcludes string           `salt:"disableexcludes" doc:"Whose excludes dnf is to ignore: all, main or a repository's."`
	Setopt          []string         `salt:"setopt" doc:"Settings for dnf, each as name=value."`
	_               args.Unsupported `salt:"branch|root"`
	_               args.Inert       `salt:"ignore_repo_failure"`
}

// Repositories returns the choice, with the policy that holds unless refresh is given.
func (o Origin) Repositories(refresh host.Refresh) host.Repositories {
	if o.Refresh != nil {
		refresh = host.RefreshNever
		if *o.Refresh {
			refresh = host.RefreshAlways
		}
	}
	return host.Repositories{
		Refresh: refresh, MaxAge: o.CacheValidTime, From: strings.Join(o.FromRepo, ","),
		Enable: o.EnableRepo, Disable: o.DisableRepo, DisableExcludes: o.DisableExcludes, Settings: o.Setopt,
	}
}

// Options holds the arguments that shape a transaction.
type Options struct {
	Origin
	SkipVerify      bool            `salt:"skip_verify" doc:"Accept packages without a valid signature."`
	Recommends      *bool           `salt:"install_recommends" doc:"Whether recommended packages come along. Left out, the machine's setting holds."`
	NoRecommends    bool            `salt:"no_recommends" doc:"Leave out recommended packages."`
	KeepVendor      bool            `salt:"novendorchange" doc:"zypper: move no package to another vendor."`
	ForceConfNew    bool            `salt:"force_conf_new" doc:"Replace configuration files that were edited. By default they are kept."`
	ForceYes        bool            `salt:"force_yes" doc:"Allow downgrades and packages without a valid signature."`
	AllowDowngrades bool            `salt:"allow_downgrades" doc:"Let dependencies be downgraded too."`
	DownloadOnly    bool            `salt:"downloadonly|download_only" doc:"Only fetch the packages into the package manager's cache."`
	UpdateHolds     *bool           `salt:"update_holds" doc:"Let a held package that is named here change. It stays held. On apt this is the default of a state with hold: true, unless it asks for the latest version."`
	Env             cmd.Environment `salt:"env" doc:"Environment variables for the package manager."`
}

// Transaction returns one without targets. Lists are refreshed while targets are chosen, not here.
func (o Options) Transaction(action host.PackageAction) host.Transaction {
	from := o.Repositories(host.RefreshNever)
	from.Refresh = host.RefreshNever
	if o.NoRecommends {
		o.Recommends = new(false)
	}
	return host.Transaction{
		Action: action, Repositories: from, Recommends: o.Recommends, SkipVerify: o.SkipVerify || o.ForceYes,
		NewConfig: o.ForceConfNew, AllowDowngrades: o.AllowDowngrades || o.ForceYes, DownloadOnly: o.DownloadOnly,
		ChangeHeld: o.UpdatesHolds(), KeepVendor: o.KeepVendor, Env: o.Env,
	}
}

// UpdatesHolds reports whether update_holds is given as true.
func (o Options) UpdatesHolds() bool { return o.UpdateHolds != nil && *o.UpdateHolds }

func orderOf(manager host.PackageManager) pkgversion.Order {
	if manager.IsRPM() {
		return pkgversion.RPM
	}
	return pkgversion.Deb
}
