package remotes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/py/pattern"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// maxFetches bounds the remotes that are asked at once. Most lie on one server, whose sshd takes ten logins at a time.
const maxFetches = 8

// fileRemote is an item of gitfs_remotes.
type fileRemote struct {
	remote
	Saltenv        value.Value `salt:"saltenv"`
	Whitelist      []string    `salt:"saltenv_whitelist|env_whitelist"`
	Blacklist      []string    `salt:"saltenv_blacklist|env_blacklist"`
	DisableMapping bool        `salt:"disable_saltenv_mapping"`

	place
	// named holds the environments of gitfs_saltenv, with those of Saltenv merged over them.
	named map[string]*namedEnv
	// isPinned says that base is a commit. Its branches then serve no environment, so it is of use while it is down.
	isPinned bool
}

type namedEnv struct {
	Ref        string  `salt:"ref"`
	Root       *string `salt:"root"`
	Mountpoint *string `salt:"mountpoint"`
}

// Files is the remotes of gitfs_remotes.
type Files struct {
	remotes  []*fileRemote
	settings *config.Config
}

// ParseFiles reads gitfs_remotes, if the settings use them.
func ParseFiles(settings *config.Config) (Files, error) {
	files := Files{settings: settings}
	if !slices.Contains(settings.Backends(), config.GitBackend) {
		return files, nil
	}
	entries, err := entriesOf(settings.Opts.Entry(value.Str("gitfs_remotes")))
	var faults diag.List
	faults.Add(err)
	for _, entry := range entries {
		r := &fileRemote{named: map[string]*namedEnv{}}
		r.place, err = r.read(r, value.Text(entry.Key), entry, "gitfs_", settings)
		if err == nil {
			err = r.blame(cmp.Or(r.addNamed(settings.Opts.Field("gitfs_saltenv"), false), r.addNamed(r.Saltenv, true)))
		}
		faults.Add(err)
		files.remotes = append(files.remotes, r)
	}
	return files, faults.Err()
}

func (r *fileRemote) addNamed(given value.Value, isOwn bool) error {
	envs, err := config.Repack(given)
	for _, entry := range envs.Entries() {
		name := value.Text(entry.Key)
		options, err := config.Repack(entry.Value)
		r.named[name] = cmp.Or(r.named[name], &namedEnv{})
		if err := cmp.Or(err, args.Bind(r.named[name], value.Args{Keywords: options})); err != nil {
			return diag.At(entry.Pos, err)
		}
		if name == "base" && isOwn && options.Field("ref") != nil {
			r.Base = r.named[name].Ref
		}
	}
	return err
}

// Keys returns the files of the deploy keys.
func (f Files) Keys() (keys []string) {
	for _, r := range f.remotes {
		keys = append(keys, r.origin.Key)
	}
	return keys
}

// Roots returns local and the remotes' roots, in the order of fileserver_backend.
func (f Files) Roots(cache *Cache, local *fileroots.Roots) (*fileroots.Roots, error) {
	backends := f.settings.Backends()
	if !slices.Contains(backends, config.RootsBackend) {
		local = fileroots.New()
	}
	if len(f.remotes) == 0 {
		return local, nil
	}
	envs, err := f.envs(cache, local)
	if err != nil {
		return nil, err
	}
	var roots []fileroots.Root
	var faults diag.List
	for _, env := range envs {
		own := local.Of(env)
		for i := range own {
			own[i].Env = env
		}
		var fetched []fileroots.Root
		for _, r := range f.remotes {
			found, err := r.roots(cache, env)
			faults.Add(err)
			fetched = append(fetched, found...)
		}
		if backends[0] == config.GitBackend {
			roots = slices.Concat(roots, fetched, own)
		} else {
			roots = slices.Concat(roots, own, fetched)
		}
	}
	return fileroots.New(roots...), diag.Distinct(faults.Err())
}

// envs asks the remotes. The last environment is the one that stands for any other.
func (f Files) envs(cache *Cache, local *fileroots.Roots) ([]string, error) {
	offered := make([][]string, len(f.remotes))
	errs := make([]error, len(f.remotes))
	var group errgroup.Group
	group.SetLimit(maxFetches)
	for i, r := range f.remotes {
		group.Go(func() error {
			offered[i], errs[i] = r.envs(cache, f.settings.Saltenv)
			return nil
		})
	}
	var faults diag.List
	faults.Add(group.Wait())
	for _, err := range errs {
		faults.Add(err)
	}
	envs := local.Envs()
	for _, env := range append([]string{"base"}, slices.Sorted(slices.Values(slices.Concat(offered...)))...) {
		if !slices.Contains(envs, env) && env != fileroots.AnyEnv {
			envs = append(envs, env)
		}
	}
	return append(envs, fileroots.AnyEnv), faults.Err()
}

// envs returns those that the remote brings about. A tag is one only if it is asked for, since each is sent to the nodes.
func (r *fileRemote) envs(cache *Cache, saltenv string) ([]string, error) {
	mirror := cache.mirror(r.place)
	base := cmp.Or(r.AllSaltenvs, r.Base)
	if _, err := mirror.Resolve(base, r.RefTypes); err != nil {
		return nil, r.blame(err)
	}
	r.isPinned = mirror.Pinned(base) != ""
	var envs []string
	taken := []string{r.Base}
	for env, options := range r.named {
		if options.Ref != "" {
			envs = append(envs, env)
			taken = append(taken, options.Ref)
		}
	}
	if r.isPinned || r.DisableMapping || r.AllSaltenvs != "" {
		return slices.DeleteFunc(envs, r.hides), nil
	}
	refs, err := mirror.Refs()
	for ref := range maps.Keys(refs) {
		name, isTag := strings.CutPrefix(ref, "refs/tags/")
		name = strings.TrimPrefix(name, "refs/heads/")
		isBranch := !isTag && slices.Contains(r.RefTypes, "branch")
		isWantedTag := isTag && slices.Contains(r.RefTypes, "tag") && len(r.Whitelist) > 0
		if name == saltenv || (isBranch || isWantedTag) && !slices.Contains(taken, name) {
			envs = append(envs, name)
		}
	}
	return slices.DeleteFunc(envs, r.hides), r.blame(err)
}

func (r *fileRemote) hides(env string) bool {
	matches := func(expression string) bool {
		matched, _ := pattern.GlobOrRegexp(expression, env) // a glob need not be a regular expression too
		return matched
	}
	return slices.ContainsFunc(r.Blacklist, matches) || len(r.Whitelist) > 0 && !slices.ContainsFunc(r.Whitelist, matches)
}

// roots returns the one with which the remote serves an environment, or none.
func (r *fileRemote) roots(cache *Cache, env string) ([]fileroots.Root, error) {
	if r.hides(env) {
		return nil, nil
	}
	named := cmp.Or(r.named[env], &namedEnv{})
	wanted := view{ref: r.refOf(env, named), root: *cmp.Or(named.Root, &r.Root), mountpoint: *cmp.Or(named.Mountpoint, &r.Mountpoint)}
	found, err := cache.resolve(r.place, &r.remote, wanted)
	switch {
	case err != nil:
		return nil, err
	case found.commit != "":
		root, err := cache.root(r.place, found, env)
		return []fileroots.Root{root}, err
	case r.insistsOn(env):
		return nil, cache.lacks(r.place, wanted.ref)
	case env == "base":
		cache.warn(cache.lacks(r.place, wanted.ref))
	}
	return nil, nil
}

func (r *fileRemote) refOf(env string, named *namedEnv) string {
	switch {
	case r.AllSaltenvs != "":
		return r.AllSaltenvs
	case env == "base":
		return r.Base
	case r.isPinned || r.DisableMapping || env == fileroots.AnyEnv:
		return named.Ref
	}
	return cmp.Or(named.Ref, env)
}

// insistsOn reports whether the remote's own options name the ref of an environment. A setting for all may fit only some.
func (r *fileRemote) insistsOn(env string) bool {
	envs, _ := config.Repack(r.Saltenv)
	options, _ := config.Repack(envs.Field(env))
	return r.AllSaltenvs != "" || options.Field("ref") != nil || env == "base" && r.own.Field("base") != nil
}
