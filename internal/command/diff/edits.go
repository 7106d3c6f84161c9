package diff

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/engine/project"
	"gosalt/internal/source/diskfs"
	"gosalt/internal/source/fileroots"
)

// maxCompared is the size above which two files are told apart by their sizes alone.
const maxCompared = 1 << 20

// addEdits names the new and changed sources that the comparison shows nothing of.
func (r *Report) addEdits(old, updated *project.Project) {
	sources := map[string]bool{}
	for _, model := range updated.Pillar.Models {
		maps.Copy(sources, model.Paths())
	}
	addSources(sources, updated.Files, updated.Sandbox != nil)
	addSources(sources, updated.Pillar.Roots, updated.Sandbox != nil)
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		switch isRead := sources[name]; {
		case isRead && (r.Affected > 0 || !r.Complete()), !isEdited(old, updated, name):
		case isRead:
			r.Inert = append(r.Inert, name)
		case !isAlias(updated.Fs, name, sources):
			r.Unreached = append(r.Unreached, name)
		}
	}
}

// isAlias reports whether a file has been read through a link.
func isAlias(fsys afero.Fs, name string, sources map[string]bool) bool {
	info, _ := fsys.Stat(name) // it has just been compared
	for other, isRead := range sources {
		if !isRead || path.Base(other) != path.Base(name) {
			continue
		}
		// A revision has one FileInfo for each file.
		if same, err := fsys.Stat(other); err == nil && (same == info || os.SameFile(same, info)) {
			return true
		}
	}
	return false
}

// addSources tells of each file whether it has been read. A root may be a whole repository, so it takes only the SLS
// files, the folders that hold any, and the formulas' Python, which counts as read if that runs.
func addSources(sources map[string]bool, roots *fileroots.Roots, runsPython bool) {
	for _, env := range roots.Envs() {
		files, _ := roots.List(env, "") // the nodes report an unreadable root
		holdsStates := map[string]bool{}
		for _, file := range files {
			if top := topOf(file); path.Ext(file.Path) == ".sls" && top != "test" && top != "tests" {
				holdsStates[top] = true
			}
		}
		for _, file := range files {
			isPython := strings.HasPrefix(file.Path, "_") && path.Ext(file.Path) == ".py"
			switch name := file.FullPath(); {
			case !file.Info.Mode().IsRegular():
			case isPython:
				sources[name] = runsPython
			case holdsStates[topOf(file)]:
				// One root may lie within another.
				sources[name] = sources[name] || roots.WasAsked(file.Path)
			}
		}
	}
}

func topOf(file *fileroots.File) string {
	top, _, _ := strings.Cut(file.Path, "/")
	return top
}

// isEdited takes a path of the new side. It is false for a file that cannot be read.
func isEdited(old, updated *project.Project, name string) bool {
	earlier := old.Counterpart(updated, name)
	before, err := old.Fs.Stat(earlier)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	after, err := updated.Fs.Stat(name)
	if err != nil {
		return false
	}
	if before.Size() != after.Size() || after.Size() > maxCompared {
		return before.Size() != after.Size()
	}
	oldText, oldErr := afero.ReadFile(diskfs.Regular(old.Fs), earlier)
	newText, newErr := afero.ReadFile(diskfs.Regular(updated.Fs), name)
	return oldErr == nil && newErr == nil && !bytes.Equal(oldText, newText)
}
