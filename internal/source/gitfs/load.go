// Package gitfs shows the machine's files as they would be with a revision of a git repository checked
// out, submodules included, without checking anything out. What git ignores, and all that lies outside
// the repository, is read from the disk. A Mirror does the same for the commits of a remote, without the disk.
package gitfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/afero"
)

// ErrNoRevision means that the repository has no commit of that name.
var ErrNoRevision = errors.New("no such revision")

// Open reads a revision of the repository that holds dir. Close the result.
func Open(ctx context.Context, dir, revision string) (*Fs, error) {
	repo := &repository{ctx: ctx, locate: []string{"-C", dir}}
	top, err := repo.output("rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	// rev-parse has --end-of-options only since git 2.30.
	if strings.HasPrefix(revision, "-") {
		return nil, ErrNoRevision
	}
	repo.locate = []string{"-C", top}
	commit, err := repo.output("rev-parse", "--verify", "--quiet", revision+"^{tree}")
	if err != nil {
		return nil, ErrNoRevision
	}
	current, err := filepath.Abs(".")
	if err == nil {
		current, err = filepath.EvalSymlinks(current)
	}
	t := &tree{top: top, current: current, entries: map[string]*entry{top: {name: path.Base(top), mode: fs.ModeDir | 0o755}}}
	if err == nil {
		err = t.load(repo, top, commit)
	}
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	return &Fs{FromIOFS: afero.FromIOFS{FS: t}, tree: t}, nil
}

// MergeBase returns the commit at which two revisions of the repository that holds dir parted.
func MergeBase(ctx context.Context, dir, one, other string) (string, error) {
	repo := &repository{ctx: ctx, locate: []string{"-C", dir}}
	commit, err := repo.output("merge-base", "--end-of-options", one, other)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", fmt.Errorf("%s and %s have no commit in common; a shallow clone needs git fetch --unshallow", one, other)
	}
	return commit, err
}

// load adds the files of a commit below the folder at.
func (t *tree) load(repo *repository, at, commit string) error {
	t.repositories = append(t.repositories, repo)
	records, err := repo.records("ls-tree", "-r", "-t", "-l", "-z", "--full-tree", commit)
	if err != nil {
		return err
	}
	var files []string
	for _, record := range records {
		header, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(header)
		if len(fields) != 4 || !fs.ValidPath(name) {
			return fmt.Errorf("cannot read git's entry %q", record)
		}
		added := &entry{repo: repo, id: fields[2], mode: modeOf(fields[0])}
		added.size, _ = strconv.ParseInt(fields[3], 10, 64) // Folders have none.
		t.add(path.Join(at, name), added)
		if added.mode.IsRegular() {
			files = append(files, name)
		}
		if fields[1] == "commit" && !t.isSealed {
			// A submodule that is missing matters only to those who look into it.
			added.err = t.loadSubmodule(repo, commit, at, name, added.id)
		}
	}
	if t.isSealed {
		return nil
	}
	if err := t.convert(repo, at, files); err != nil {
		return err
	}
	return t.addIgnored(repo.ctx, at)
}

func modeOf(octal string) fs.FileMode {
	switch octal {
	case "040000", "160000":
		return fs.ModeDir | 0o755
	case "120000":
		return fs.ModeSymlink | 0o777
	case "100755":
		return 0o755
	}
	return 0o644
}

// loadSubmodule looks for the commit in the submodule's checkout, and then where git keeps the
// repositories of those that are not checked out.
func (t *tree) loadSubmodule(parent *repository, parentCommit, at, name, commit string) error {
	folders := []string{path.Join(at, name, ".git")}
	settings, _ := parent.records("config", "-z", "--blob", parentCommit+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	for _, setting := range settings {
		if key, ok := strings.CutSuffix(setting, ".path\n"+name); ok {
			common, _ := parent.output("rev-parse", "--git-common-dir")
			if !path.IsAbs(common) {
				common = path.Join(at, common)
			}
			folders = append(folders, path.Join(common, "modules", strings.TrimPrefix(key, "submodule.")))
		}
	}
	for _, folder := range folders {
		// Git would enter the submodule's work tree, which may be gone.
		repo := &repository{ctx: parent.ctx, locate: []string{"--git-dir", folder, "--work-tree", t.top}}
		if _, err := repo.output("cat-file", "-e", commit); err == nil {
			return t.load(repo, path.Join(at, name), commit)
		}
	}
	return fmt.Errorf("the submodule's commit %.12s is not here; run git submodule update --init, or git fetch in %s", commit, name)
}

// addIgnored lets through what the work tree at a folder ignores, such as checkouts of formulas.
func (t *tree) addIgnored(ctx context.Context, at string) error {
	if _, err := os.Lstat(path.Join(at, ".git")); err != nil {
		return nil
	}
	checkout := &repository{ctx: ctx, locate: []string{"-C", at}}
	names, err := checkout.records("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range names {
		full := path.Join(at, name)
		if info, err := os.Lstat(full); err == nil && t.entries[full] == nil {
			t.add(full, &entry{onDisk: true, mode: info.Mode(), size: info.Size()})
		}
	}
	return err
}

func (t *tree) add(full string, added *entry) {
	parent := t.entries[path.Dir(full)]
	if parent == nil {
		parent = &entry{mode: fs.ModeDir | 0o755}
		t.add(path.Dir(full), parent)
	}
	added.name = path.Base(full)
	t.entries[full], parent.members = added, append(parent.members, added)
}

func (t *tree) close() error {
	var errs []error
	for _, repo := range t.repositories {
		errs = append(errs, repo.close())
	}
	return errors.Join(errs...)
}
