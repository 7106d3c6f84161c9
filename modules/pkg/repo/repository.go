package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Named holds the arguments that identify a repository.
type Named struct {
	Name    string           `salt:"name|repo,required" doc:"apt: a line of sources.list. dnf and zypper: the repository's ID."`
	PPA     string           `salt:"ppa" doc:"Ubuntu: an archive on Launchpad, as OWNER/NAME, in place of the line. The name ppa:OWNER/NAME says the same."`
	PPAAuth string           `salt:"ppa_auth" doc:"USER:PASSWORD for a private PPA. It goes into /etc/apt/auth.conf.d."`
	_       args.Unsupported `salt:"copr|basedir|root"`
	_       args.Inert       `salt:"strict_config"`
	Saltenv string           `salt:"saltenv" doc:"The environment that a salt:// key_url is looked up in."`
}

func (n Named) source() (source, error) {
	// A long source may be broken over the lines of a YAML block.
	words := strings.Fields(n.Name)
	at := slices.IndexFunc(words, isKind)
	if strings.Contains(strings.TrimSpace(n.Name), "\n") && slices.ContainsFunc(words[at+1:], isKind) {
		return source{}, errors.New("the name holds several sources; give each a state of its own")
	}
	return parseSource(strings.NewReplacer("\r", " ", "\n", " ").Replace(n.Name))
}

func (n Named) checkPPA() error {
	if n.givenPPA() == "" {
		return nil
	}
	_, err := parsePPA(n.givenPPA(), n.PPAAuth)
	return err
}

func isKind(word string) bool {
	return word == "deb" || word == "deb-src"
}

// Repository is pkg.mod_repo: a repository as it should be.
type Repository struct {
	Named
	File          host.Path `salt:"file" doc:"Where a new repository is written. On apt the default is /etc/apt/sources.list, and a .sources file gets a deb822 stanza."`
	CleanFile     bool      `salt:"clean_file" doc:"apt: empty that file first, if the source has to be added or changed."`
	Enabled       *bool     `salt:"enabled" doc:"Set to false to keep the repository and not use it."`
	Disabled      *bool     `salt:"disabled" doc:"The opposite of enabled."`
	Comments      []string  `salt:"comments" doc:"Comments to write with it."`
	HumanName     string    `salt:"humanname" doc:"dnf and zypper: the name to show."`
	Dist          string    `salt:"dist" doc:"apt: the suite, in place of the line's."`
	Comps         []string  `salt:"comps" doc:"apt: the components, in place of the line's, as a list or with commas."`
	Architectures []string  `salt:"architectures" doc:"apt: the architectures to fetch, as a list or with commas."`
	SignedBy      string    `salt:"signedby" doc:"apt: the file of the only keys to accept, unless the line has signed-by."`
	Signing
	Refresh     *bool       `salt:"refresh|refresh_db" doc:"apt: fetch the package lists after a change, which is the default. zypper: the setting autorefresh."`
	Consolidate bool        `salt:"consolidate" doc:"apt: with a change, also move the sources of all other .list files into /etc/apt/sources.list, and drop the comment lines."`
	ImportKeys  bool        `salt:"gpgautoimport" doc:"zypper: after a change, refresh the repository and trust the key that it presents."`
	_           args.Inert  `salt:"keyid_ppa"`
	Settings    *value.Dict `salt:"kwargs,extra" doc:"dnf and zypper: any setting of a repository, such as baseurl, gpgcheck, gpgkey or priority."`

	// Swept says that the other files of File's folder are about to be deleted, so the repository cannot stay in one.
	Swept bool
}

func (r Repository) Validate() error {
	switch {
	case r.Enabled != nil && r.Disabled != nil:
		return errors.New("only one of enabled and disabled can be given")
	case r.CleanFile && r.File == "":
		return errors.New("clean_file needs a file")
	case len(r.KeyIDs) > 0 && r.Keyserver == "" && r.givenPPA() == "":
		return errors.New("keyid needs a keyserver")
	}
	return errors.Join(r.validate(), r.checkPPA())
}

func (r Repository) leaves(file host.Path) bool {
	return r.Swept && file != r.File && file.Dir() == r.File.Dir()
}

func (r Repository) disabled() bool {
	return r.Disabled != nil && *r.Disabled || r.Enabled != nil && !*r.Enabled
}

func (r Repository) wantedSource() (source, error) {
	wanted, err := r.source()
	if err != nil {
		return wanted, err
	}
	return r.shape(wanted)
}

// shape applies the arguments that override parts of a line.
func (r Repository) shape(wanted source) (source, error) {
	words := func(items []string) []string {
		return strings.Fields(strings.ReplaceAll(strings.Join(items, " "), ",", " "))
	}
	wanted.disabled = wanted.disabled || r.disabled()
	wanted.suite = cmp.Or(r.Dist, wanted.suite)
	wanted.comment = cmp.Or(strings.Join(strings.Fields(strings.Join(r.Comments, " ")), " "), wanted.comment)
	if len(r.Comps) > 0 {
		wanted.components = words(r.Comps)
	}
	wanted.setOption("arch", strings.Join(words(r.Architectures), ","))
	wanted.setOption("signed-by", cmp.Or(wanted.option("signed-by"), r.SignedBy))
	return wanted, wanted.check()
}

// Edits works out the changes, and makes none.
func (r Repository) Edits(ctx context.Context, env *minion.Env) (*Edits, error) {
	edits := newEdits(env)
	manager, err := env.View().PackageManager()
	if err != nil {
		return nil, err
	}
	if manager.IsRPM() {
		return edits, edits.putRPM(r)
	}
	for name := range r.Settings.Names() {
		// Formulas pass these on every system.
		if !strings.HasPrefix(name, "__") && name != "gpgcheck" && name != "gpgkey" && name != "baseurl" {
			edits.Warnings = append(edits.Warnings, fmt.Sprintf("the argument %s means nothing to apt", name))
		}
	}
	edits.refreshApt(r.Refresh)
	archive, err := r.archive(env, r.Dist)
	if err != nil {
		return nil, err
	}
	if archive != nil {
		return edits, edits.putPPA(ctx, env.In(r.Saltenv), r, *archive)
	}
	wanted, err := r.wantedSource()
	if err != nil {
		return nil, err
	}
	if err := edits.place(r, wanted); err != nil || wanted.disabled {
		return edits, err
	}
	if len(r.KeyIDs) > 0 && r.Keyserver == "" {
		return nil, errors.New("keyid needs a keyserver")
	}
	return edits, edits.putKey(ctx, env.In(r.Saltenv), wanted, r.Signing)
}

func (r Repository) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edits, err := r.Edits(ctx, env)
	if err != nil {
		return nil, err
	}
	if edits.Any() {
		if err := edits.Write(h); err != nil {
			return nil, err
		}
	}
	if edits.Any() || edits.ImportsKeys() {
		if err := edits.Refresh(ctx, h); err != nil {
			return nil, err
		}
	}
	described, err := Get{Named: r.Named, Dist: r.Dist}.Call(ctx, env, h)
	if err != nil {
		return nil, err
	}
	return value.NewDict().With(r.Name, described), nil
}

type Removal struct {
	Named
	KeyIDs   []KeyID    `salt:"keyid" doc:"apt: keys to stop trusting when the source is removed."`
	KeyIDPPA bool       `salt:"keyid_ppa" doc:"Also stop trusting the key of the PPA."`
	Dist     string     `salt:"dist" doc:"The Ubuntu release of a PPA, if it is not the machine's."`
	Refresh  *bool      `salt:"refresh|refresh_db" doc:"apt: fetch the package lists afterwards, which is the default."`
	_        args.Inert `salt:"file"`
}

func (r Removal) Validate() error {
	if r.KeyIDPPA && r.givenPPA() == "" {
		return errors.New("keyid_ppa needs a PPA")
	}
	return r.checkPPA()
}

// Edits works out the changes, and makes none.
func (r Removal) Edits(ctx context.Context, env *minion.Env) (*Edits, error) {
	edits := newEdits(env)
	manager, err := env.View().PackageManager()
	if err != nil {
		return nil, err
	}
	if manager.IsRPM() {
		return edits, edits.dropRepo(r.Name)
	}
	edits.refreshApt(r.Refresh)
	archive, err := r.archive(env, r.Dist)
	switch {
	case errors.Is(err, errNotUbuntu):
		return edits, nil
	case err != nil:
		return nil, err
	case archive != nil:
		return edits, edits.dropPPA(ctx, r, *archive)
	}
	unwanted, err := r.source()
	if errors.Is(err, errNotASource) {
		// Formulas leave the state's ID for a name, and to Salt such a repository is simply absent.
		edits.Warnings = append(edits.Warnings, r.Name+" names no repository: "+err.Error())
		return edits, nil
	}
	if err != nil {
		return nil, err
	}
	if err := edits.dropSource(unwanted); err != nil || !edits.Any() || len(r.KeyIDs) == 0 {
		return edits, err
	}
	return edits, edits.dropKeys(unwanted, r.KeyIDs)
}

func (r Removal) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	edits, err := r.Edits(ctx, env.On(h))
	if err != nil {
		return nil, err
	}
	if !edits.Any() {
		return nil, fmt.Errorf("there is no repository %s", r.Name)
	}
	if err := edits.Write(h); err != nil {
		return nil, err
	}
	if err := edits.Refresh(ctx, h); err != nil {
		return nil, err
	}
	return value.Str(fmt.Sprintf("Repo '%s' has been removed.", r.Name)), nil
}
