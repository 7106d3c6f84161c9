package remotes

import (
	"cmp"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// pillarRemote is an item of the external pillar git, such as "master https://host/pillar.git".
type pillarRemote struct {
	remote
	Branch string `salt:"branch" default:"master"`
	Env    string `salt:"env"`

	place
}

// Pillar is the remotes of one external pillar git.
type Pillar struct{ remotes []*pillarRemote }

// PillarRoot is a remote's part in the pillar.
type PillarRoot struct {
	fileroots.Root
	// IsMounted marks one that serves only the top files of the others.
	IsMounted bool
}

// ParsePillar reads the value of the key git in ext_pillar.
func ParsePillar(given value.Value, settings *config.Config) (Pillar, error) {
	entries, err := entriesOf(value.Entry{Value: given})
	var pillar Pillar
	var faults diag.List
	faults.Add(err)
	for _, entry := range entries {
		address := strings.TrimSpace(value.Text(entry.Key))
		branch, rest, namesBranch := strings.Cut(address, " ")
		if namesBranch {
			address = strings.TrimSpace(rest)
		}
		r := &pillarRemote{}
		r.place, err = r.read(r, address, entry, "git_pillar_", settings)
		faults.Add(err)
		if namesBranch {
			r.Branch = branch
		}
		pillar.remotes = append(pillar.remotes, r)
	}
	return pillar, faults.Err()
}

// Keys returns the files of the deploy keys.
func (p Pillar) Keys() (keys []string) {
	for _, r := range p.remotes {
		keys = append(keys, r.origin.Key)
	}
	return keys
}

// Roots returns a root for each remote. The branch __env__ is that of the environment wanted.
func (p Pillar) Roots(cache *Cache, wanted string) ([]PillarRoot, error) {
	var roots []PillarRoot
	var faults diag.List
	for _, r := range p.remotes {
		ref, env := r.choose(wanted)
		found, err := cache.resolve(r.place, &r.remote, view{ref: ref, root: r.Root, mountpoint: r.Mountpoint})
		switch {
		case err != nil:
			faults.Add(err)
		case found.commit != "":
			root, err := cache.root(r.place, found, env)
			faults.Add(err)
			roots = append(roots, PillarRoot{root, r.Mountpoint != ""})
		default:
			// States would run with their defaults in place of the missing pillar.
			faults.Add(cache.lacks(r.place, ref))
		}
	}
	return roots, faults.Err()
}

func (r *pillarRemote) choose(wanted string) (ref, env string) {
	ref = r.Branch
	env = r.Branch
	switch {
	case r.Branch == fileroots.AnyEnv && r.AllSaltenvs != "":
		return r.AllSaltenvs, wanted
	case r.Branch == fileroots.AnyEnv && wanted == "base":
		ref = r.Base
	case r.Branch == fileroots.AnyEnv:
		ref = wanted
		env = wanted
	}
	if ref == r.Base {
		env = "base"
	}
	if r.Env == fileroots.AnyEnv {
		return ref, wanted
	}
	return ref, cmp.Or(r.Env, env)
}
