package gitfs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A remote has this long to list its refs, and to send what is new.
const (
	listLimit  = time.Minute
	fetchLimit = 30 * time.Minute
)

// The lengths of a commit's name.
const (
	shortestHash = 7
	sha1Hash     = 40
	sha256Hash   = 64
)

// Freshness says when a Mirror asks its remote.
type Freshness int

const (
	// Current fails if the remote is down, and Available then makes do with the copy.
	Current Freshness = iota
	Available
	// Cached never asks.
	Cached
	// Never starts no git at all, so it has no copy either.
	Never
)

// Mirror is the copy of a remote's branches and tags. It asks the remote at most once, and only for a ref that
// may have moved. It is safe for concurrent use.
type Mirror struct {
	origin    Origin
	dir       string
	freshness Freshness
	repo      *repository
	// warn is told that the copy stands in for a remote that is down.
	warn func(error)

	// Refs maps each branch and tag, as in refs/heads/main, to what the remote has now. Offline it is what is cached.
	Refs func() (map[string]string, error)
	// kept is Refs as the last command left it.
	kept func() map[string]string
	// commits maps a hash, which may be short, to the commit that the copy has.
	commits sync.Map
}

// NewMirror starts no git. The copy is a folder in cache.
func NewMirror(cache string, origin Origin, freshness Freshness, warn func(error)) *Mirror {
	dir := filepath.Join(cache, fmt.Sprintf("%.12x.git", sha256.Sum256([]byte(origin.URL))))
	m := &Mirror{origin: origin, dir: dir, freshness: freshness, warn: warn}
	m.repo = &repository{ctx: context.Background(), locate: []string{"--git-dir", dir}}
	if freshness == Never {
		ended, end := context.WithCancel(m.repo.ctx)
		end()
		m.repo.ctx = ended
	}
	m.kept = sync.OnceValue(m.readRefs)
	m.Refs = sync.OnceValues(m.refresh)
	return m
}

// readRefs is empty without a copy.
func (m *Mirror) readRefs() map[string]string {
	listing, _ := m.repo.output("show-ref", "--heads", "--tags", "--dereference")
	return parseRefs(listing)
}

// parseRefs takes an annotated tag for its commit, which git lists after it.
func parseRefs(listing string) map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(listing) {
		if fields := strings.Fields(line); len(fields) == 2 && isHash(fields[0]) {
			refs[strings.TrimSuffix(fields[1], "^{}")] = fields[0]
		}
	}
	return refs
}

func isHash(ref string) bool {
	return len(ref) >= shortestHash && strings.Trim(ref, "0123456789abcdef") == ""
}

func (m *Mirror) refresh() (map[string]string, error) {
	if m.freshness == Never {
		return nil, errors.New("this command starts no git, so it cannot read a remote")
	}
	if m.freshness == Cached && len(m.kept()) == 0 {
		return nil, errors.New("it is not in the cache, and an offline command does not fetch; run gosalt fetch")
	}
	if m.freshness == Cached {
		return m.kept(), nil
	}
	refs, err := m.update()
	if err != nil && m.freshness == Available && len(m.kept()) > 0 {
		m.warn(fmt.Errorf("the cache stands in, since gosalt %w", err))
		return m.kept(), nil
	}
	return refs, err
}

func (m *Mirror) update() (map[string]string, error) {
	listing, err := m.ask(listLimit, "ls-remote", "--heads", "--tags", "--", m.origin.URL)
	if err != nil {
		return nil, err
	}
	refs := parseRefs(listing)
	if maps.Equal(refs, m.kept()) {
		return refs, nil
	}
	isSHA256 := slices.ContainsFunc(slices.Collect(maps.Values(refs)), func(id string) bool { return len(id) == sha256Hash })
	if err := m.fetch(isSHA256, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"); err != nil {
		return nil, err
	}
	// The remote may have moved on between the two questions.
	return m.readRefs(), nil
}

func (m *Mirror) fetch(isSHA256 bool, refspecs ...string) error {
	if err := os.MkdirAll(m.dir, 0o700); err != nil {
		return err
	}
	folder, err := os.Open(m.dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	// Of two fetches at once, git would fail one.
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	create := []string{"init", "--quiet", "--bare", "--template="}
	if isSHA256 {
		create = append(create, "--object-format=sha256")
	}
	if _, err := m.repo.output(create...); err != nil {
		return err
	}
	options := []string{"fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--update-shallow", "--", m.origin.URL}
	_, err = m.ask(fetchLimit, append(options, refspecs...)...)
	return err
}

// ask runs a command that reaches the remote.
func (m *Mirror) ask(limit time.Duration, arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	// A pack arrives whole or not at all. A commit that is pinned stays, even if its branch is rewritten.
	settings := []string{"-c", "fetch.unpackLimit=1", "-c", "gc.pruneExpire=never", "-c", "gc.autoDetach=false"}
	repo := &repository{ctx: ctx, locate: slices.Concat(m.repo.locate, settings, m.origin.helpers())}
	command := repo.command(arguments...)
	command.Env = append(command.Env, m.origin.environment()...)
	// This signal lets git remove its locks.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = time.Second
	out, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("cannot fetch it: git %s has not ended within %s", arguments[0], limit)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // a shared ssh connection keeps git's streams open
		return "", fmt.Errorf("cannot fetch it: %w", explain(err))
	}
	return string(out), nil
}

// Pinned returns the commit that ref names by its hash, if the copy has it, or "". It does not ask the remote.
func (m *Mirror) Pinned(ref string) string {
	if !isHash(ref) || m.kept()["refs/heads/"+ref] != "" || m.kept()["refs/tags/"+ref] != "" {
		return ""
	}
	if known, found := m.commits.Load(ref); found {
		return known.(string)
	}
	commit, _ := m.repo.output("rev-parse", "--verify", "--quiet", ref+"^{commit}")
	// A new branch may be named like a hash.
	if !strings.HasPrefix(commit, ref) {
		return ""
	}
	m.commits.Store(ref, commit)
	return commit
}

// Resolve returns the commit of a ref, or "" if there is none. kinds holds branch, tag and sha, in the order to try.
func (m *Mirror) Resolve(ref string, kinds []string) (string, error) {
	takesHash := slices.Contains(kinds, "sha")
	if takesHash && m.Pinned(ref) != "" {
		return m.Pinned(ref), nil
	}
	refs, err := m.Refs()
	if err != nil {
		return "", err
	}
	folders := map[string]string{"branch": "refs/heads/", "tag": "refs/tags/"}
	for _, kind := range kinds {
		if commit := refs[folders[kind]+ref]; commit != "" {
			return commit, nil
		}
	}
	if !takesHash || !isHash(ref) {
		return "", nil
	}
	// A commit that no branch holds can be asked for by its whole name.
	if m.Pinned(ref) == "" && len(ref) >= sha1Hash && m.freshness != Cached {
		err = m.fetch(len(ref) == sha256Hash, ref)
	}
	return m.Pinned(ref), err
}
