// Package repo edits the files that tell apt, dnf and zypper where packages come from, and whose keys to trust.
package repo

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
)

// Edits is a set of files as they are to become.
type Edits struct {
	env     *minion.Env
	manager host.PackageManager
	view    host.FileView
	files   []*editedFile
	byPath  map[host.Path]*editedFile
	due     host.Repositories
	// Old describes the repository before the edits, if it was there, and New after them.
	Old, New string
	// Dropped describes the other sources that clean_file takes away.
	Dropped []string
	// Emptied lists the files whose sources consolidate moves.
	Emptied []host.Path
	// Keys lists the key files that change.
	Keys        []host.Path
	DroppedKeys []KeyID
	Warnings    []string
}

func newEdits(env *minion.Env) *Edits {
	manager, _ := env.View().PackageManager() // callers report that there is none
	return &Edits{env: env, manager: manager, view: env.View(), byPath: map[host.Path]*editedFile{}}
}

type editedFile struct {
	path       host.Path
	was, text  string
	disposable bool
	private    bool
}

// open returns a file to edit, which is empty if it does not exist.
func (e *Edits) open(path host.Path) (*editedFile, error) {
	if file, ok := e.byPath[path]; ok {
		return file, nil
	}
	text, err := host.ReadFile(e.view, path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file := &editedFile{path: path, was: string(text), text: string(text), disposable: path != mainList}
	e.files = append(e.files, file)
	e.byPath[path] = file
	return file, nil
}

// openAll opens the files of a folder that have one of the suffixes.
func (e *Edits) openAll(folder host.Path, suffixes ...string) ([]*editedFile, error) {
	members, err := e.view.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []*editedFile
	for _, member := range members {
		if member.Kind != host.Dir && slices.Contains(suffixes, path.Ext(member.Name)) {
			file, err := e.open(folder.Join(member.Name))
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// Any reports whether a file changes.
func (e *Edits) Any() bool {
	return slices.ContainsFunc(e.files, func(file *editedFile) bool { return file.text != file.was })
}

// Write makes the changes: keys and logins first, so that a run that dies never takes the work for done, and
// removals last, so that it loses no source that was to move.
func (e *Edits) Write(h host.Host) error {
	turn := func(file *editedFile) int {
		switch {
		case file.private, slices.Contains(e.Keys, file.path):
			return 0
		case file.text != "":
			return 1
		}
		return 2
	}
	for _, file := range slices.SortedStableFunc(slices.Values(e.files), func(a, b *editedFile) int { return turn(a) - turn(b) }) {
		if file.text == file.was {
			continue
		}
		if err := file.write(h); err != nil {
			return err
		}
	}
	return nil
}

// Refresh fetches the lists that are due after Write.
func (e *Edits) Refresh(ctx context.Context, h host.Host) error {
	_, err := h.RefreshPackageLists(ctx, e.due)
	return err
}

// ImportsKeys reports whether the repository is of no use until Refresh has succeeded.
func (e *Edits) ImportsKeys() bool { return e.due.ImportKeys }

// refreshApt makes apt's lists due, unless that is unwanted. The others fetch a list when they first need it.
func (e *Edits) refreshApt(wanted *bool) {
	if wanted == nil || *wanted {
		e.due.Refresh = host.RefreshAlways
	}
}

func (f *editedFile) write(h host.Host) error {
	if f.disposable && strings.TrimSpace(f.text) == "" {
		return h.Remove(f.path)
	}
	target, err := h.Resolve(f.path)
	if err != nil {
		return err
	}
	// apt reads keys as an unprivileged user, whatever root's umask is.
	public := host.Attrs{Umask: new(host.Mode(0o022))}
	if err := host.MakeDirs(h, target.Dir(), public); err != nil {
		return err
	}
	if f.private {
		public.Mode = new(host.Mode(0o600))
	}
	return h.PutFile(target, host.Bytes(f.text), public)
}

// ended returns text with a newline at its end, unless it is empty.
func ended(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// addParagraph appends a paragraph after a blank line.
func (f *editedFile) addParagraph(paragraph string) {
	f.text = ended(f.text)
	if f.text != "" && !strings.HasSuffix(f.text, "\n\n") {
		f.text += "\n"
	}
	f.text += paragraph
}
