package gitfs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// maxFingerprinted is the number of files past which git is the faster, since it skips those that it ignores.
const maxFingerprinted = 20_000

// Checkout is a folder of a work tree.
type Checkout struct {
	dir string
	// dotGit is the work tree's .git, a folder or a file that names one.
	dotGit string
}

// CheckoutOf starts no git. It returns false for a folder that is in no work tree.
func CheckoutOf(dir string) (Checkout, bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Checkout{}, false
	}
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return Checkout{dir, filepath.Join(at, ".git")}, true
		}
		if at == filepath.Dir(at) {
			return Checkout{}, false
		}
	}
}

func (c Checkout) git(ctx context.Context) *repository {
	return &repository{ctx: ctx, locate: []string{"-C", c.dir, "-c", "core.fsmonitor=false"}}
}

// Head returns the commit that is checked out, and when it was made.
func (c Checkout) Head(ctx context.Context) (commit string, made time.Time, err error) {
	line, err := c.git(ctx).output("rev-list", "--max-count=1", "--timestamp", "HEAD", "--")
	if err != nil {
		return "", time.Time{}, err
	}
	var seconds int64
	_, err = fmt.Sscan(line, &seconds, &commit)
	return commit, time.Unix(seconds, 0).UTC(), err
}

// Dirty reports whether the folder has changes, or files that git neither tracks nor ignores.
func (c Checkout) Dirty(ctx context.Context) (bool, error) {
	changes, err := c.git(ctx).output("status", "--porcelain", "--untracked-files=normal", "--", ".")
	return changes != "", err
}

// ErrNoCommit is the fault of a commit that the checkout has not fetched.
var ErrNoCommit = errors.New("the checkout lacks the commit")

// Precedes reports whether one commit is an ancestor of another. Both are given by their full hash.
func (c Checkout) Precedes(ctx context.Context, earlier, later string) (bool, error) {
	if strings.Trim(earlier+later, "0123456789abcdef") != "" {
		return false, ErrNoCommit
	}
	err := c.git(ctx).command("merge-base", "--is-ancestor", earlier, later).Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case !exited:
		return err == nil, err
	case exit.ExitCode() == 1:
		return false, nil
	}
	return false, ErrNoCommit
}

// RemoteHas reports whether any fetched branch includes a commit, which is given by its full hash.
func (c Checkout) RemoteHas(ctx context.Context, commit string) bool {
	branch, _ := c.git(ctx).output("for-each-ref", "--count=1", "--contains="+commit, "refs/remotes")
	return strings.TrimSpace(branch) != ""
}

// IsShallow reports whether the clone lacks old commits, as in CI.
func (c Checkout) IsShallow(ctx context.Context) bool {
	answer, _ := c.git(ctx).output("rev-parse", "--is-shallow-repository")
	return strings.TrimSpace(answer) == "true"
}

// Fingerprint changes whenever Head or Dirty may. It starts no git, and is "" for a very large folder.
func (c Checkout) Fingerprint() string {
	gitDir := c.dotGit
	if link, err := os.ReadFile(c.dotGit); err == nil {
		gitDir = strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(filepath.Dir(c.dotGit), gitDir)
		}
	}
	sum := sha256.New()
	files := 0
	note := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // what is missing counts by its absence
		}
		files++
		switch {
		case files > maxFingerprinted:
			return fs.SkipAll
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		if info, err := entry.Info(); err == nil {
			fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
		}
		return nil
	}
	// The last separator makes the walk follow a folder that is a link.
	_ = filepath.WalkDir(c.dir+"/", note)
	for _, name := range []string{"HEAD", "index", "logs/HEAD", "packed-refs", "refs/heads", "reftable", "info/exclude"} {
		_ = filepath.WalkDir(filepath.Join(gitDir, name), note)
	}
	if files > maxFingerprinted {
		return ""
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}
