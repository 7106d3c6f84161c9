package remotes

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/source/gitfs"
)

// Cache is the remotes of one command. Each is asked once, whatever the number of nodes and roots.
// It is safe for concurrent use.
type Cache struct {
	Freshness gitfs.Freshness

	// mirrors is by URL, views has a function that returns the root of each, and shared has the results of Share.
	mirrors, views, shared sync.Map

	mutex    sync.Mutex
	used     []use
	warnings diag.List
}

// use is a commit that has served as a root.
type use struct{ url, ref, commit string }

// view is a folder of a commit, at a place in the roots.
type view struct{ ref, commit, root, mountpoint string }

func cacheDir() string {
	dir, _ := os.UserCacheDir() // a system service has no home
	return filepath.Join(cmp.Or(dir, "/var/cache"), "gosalt-git")
}

func (c *Cache) mirror(at place) *gitfs.Mirror {
	warn := func(err error) { c.warn(at.blame(err)) }
	mirror, _ := c.mirrors.LoadOrStore(at.origin.URL, gitfs.NewMirror(cacheDir(), at.origin, c.Freshness, warn))
	return mirror.(*gitfs.Mirror)
}

// resolve finds the commit of a view's ref, or else of the remote's fallback. It is "" if there is neither.
func (c *Cache) resolve(at place, r *remote, wanted view) (view, error) {
	var err error
	if wanted.ref != "" {
		wanted.commit, err = c.mirror(at).Resolve(wanted.ref, r.RefTypes)
	}
	if wanted.commit == "" && r.Fallback != "" && err == nil {
		wanted.ref = r.Fallback
		wanted.commit, err = c.mirror(at).Resolve(wanted.ref, r.RefTypes)
	}
	return wanted, at.blame(err)
}

// lacks is the fault of a ref that a remote does not have.
func (c *Cache) lacks(at place, ref string) error {
	refs, _ := c.mirror(at).Refs()
	var branches []string
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if branch, isBranch := strings.CutPrefix(name, "refs/heads/"); isBranch {
			branches = append(branches, branch)
		}
	}
	fault := diag.Errorf(at.pos, "it has no branch, tag or commit %s", ref)
	if len(branches) > 0 {
		fault = fault.Note("branches: " + phrase.Some(branches, 5))
	}
	if c.Freshness == gitfs.Cached {
		fault = fault.Note("that is by the cache, which gosalt fetch renews")
	}
	return at.blame(fault)
}

// root opens a view once.
func (c *Cache) root(at place, shown view, env string) (fileroots.Root, error) {
	type key struct {
		url string
		view
	}
	open, _ := c.views.LoadOrStore(key{at.origin.URL, shown}, sync.OnceValues(func() (fileroots.Root, error) {
		files, dir, err := c.mirror(at).View(shown.commit, shown.root, strings.TrimPrefix(shown.mountpoint, "salt://"))
		if err != nil {
			return fileroots.Root{}, err
		}
		if _, err := files.Stat(dir); err != nil && shown.root != "" && env == "base" {
			c.warn(at.blame(fmt.Errorf("%s has no directory %s, which is its root", shown.ref, shown.root)))
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.used = append(c.used, use{at.origin.URL, shown.ref, shown.commit})
		return fileroots.Root{Fs: files, Dir: dir, Label: at.label(shown.ref)}, nil
	}))
	root, err := open.(func() (fileroots.Root, error))()
	root.Env = env
	return root, at.blame(err)
}

// Share returns the same Roots for the same list, so that all nodes together read and parse each file once.
func (c *Cache) Share(roots []fileroots.Root) *fileroots.Roots {
	var key []string
	for _, root := range roots {
		key = append(key, root.Env, root.Dir, root.Label)
	}
	shared, _ := c.shared.LoadOrStore(strings.Join(key, "\x00"), fileroots.New(roots...))
	return shared.(*fileroots.Roots)
}

func (c *Cache) warn(err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.warnings.Add(err)
}

// Warnings returns what Salt passes over in silence, such as a remote without the branch of base.
func (c *Cache) Warnings() []*diag.Error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return diag.Split(diag.Distinct(c.warnings.Err()))
}

// Commits names those that have been opened so far, in a line for each remote.
func (c *Cache) Commits() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var urls []string
	refs := map[string][]string{}
	for _, one := range c.used {
		text := fmt.Sprintf("%s at %.10s", one.ref, one.commit)
		if one.ref == one.commit {
			text = fmt.Sprintf("%.10s", one.commit)
		}
		if refs[one.url] == nil {
			urls = append(urls, one.url)
		}
		if !slices.Contains(refs[one.url], text) {
			refs[one.url] = append(refs[one.url], text)
		}
	}
	lines := make([]string, len(urls))
	for i, url := range urls {
		lines[i] = diag.Printable(url + ": " + strings.Join(refs[url], ", "))
	}
	return lines
}
