package gitfs

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/afero"
)

// maxLinks is how many links one path may pass, as on Linux.
const maxLinks = 40

// Fs is a read-only afero.Fs that takes the machine's own paths. It is safe for concurrent use.
type Fs struct {
	afero.FromIOFS
	tree *tree
}

// Close ends git's processes.
func (f *Fs) Close() error { return f.tree.close() }

func (f *Fs) ReadlinkIfPossible(name string) (string, error) {
	folder, _, err := f.tree.resolve(path.Dir(name))
	if err != nil {
		return "", err
	}
	full := path.Join(folder, path.Base(name))
	found := f.tree.entries[full]
	if found != nil && found.mode&fs.ModeSymlink == 0 {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: syscall.EINVAL}
	}
	return target(full, found)
}

// tree holds a revision's entries by their absolute paths.
type tree struct {
	top, current string
	entries      map[string]*entry
	repositories []*repository
	// isSealed marks a tree that has no part on the disk. Its submodules are empty folders.
	isSealed bool
}

// entry is a file, folder or link, and its own fs.FileInfo.
type entry struct {
	name    string
	mode    fs.FileMode
	size    int64
	members []*entry
	repo    *repository
	id      string
	// onDisk marks what git ignores, and a file of which the disk has the converted form.
	onDisk bool
	// converted is the content, where a checkout would not write what git stores.
	converted []byte
	// graft is the folder that this one stands for.
	graft string
	// err is why a submodule cannot be read.
	err error
}

func (e *entry) Name() string      { return e.name }
func (e *entry) Size() int64       { return e.size }
func (e *entry) Mode() fs.FileMode { return e.mode }
func (*entry) ModTime() time.Time  { return time.Time{} }
func (e *entry) IsDir() bool       { return e.mode.IsDir() }
func (*entry) Sys() any            { return nil }

// ContentID is the same for files with the same content. It is "" where git does not know that.
func (e *entry) ContentID() string {
	if e.converted != nil {
		return ""
	}
	return e.id
}

func (e *entry) content() ([]byte, error) {
	if e.IsDir() || e.converted != nil {
		return e.converted, e.err
	}
	return e.repo.blob(e.id)
}

// target returns where a link points. Without an entry it is on the disk.
func target(full string, link *entry) (string, error) {
	if link == nil || link.onDisk {
		return os.Readlink(full)
	}
	text, err := link.repo.blob(link.id)
	return string(text), err
}

// resolve follows every link, in the revision or on the disk. The entry is nil for a path of the disk.
func (t *tree) resolve(name string) (full string, found *entry, err error) {
	if !path.IsAbs(name) {
		name = t.current + "/" + name
	}
	full, links := "/", 0
	for rest := name; rest != ""; {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next := path.Join(full, step)
		var mode fs.FileMode
		if found, mode, err = t.lookup(next); err != nil {
			return "", nil, err
		}
		if found != nil && found.graft != "" {
			next = found.graft
			found = t.entries[next]
		}
		if mode&fs.ModeSymlink == 0 {
			full = next
			continue
		}
		to, err := target(next, found)
		if err != nil {
			return "", nil, err
		}
		// Callers tell a link to a folder above itself by inode, which a revision lacks.
		links++
		if links > maxLinks || strings.HasPrefix(next, path.Join(full, to)+"/") {
			return "", nil, syscall.ELOOP
		}
		rest = to + "/" + rest
		if path.IsAbs(to) {
			full = "/"
		}
	}
	return full, found, nil
}

// lookup describes a path whose parents hold no link.
func (t *tree) lookup(full string) (*entry, fs.FileMode, error) {
	found, parent := t.entries[full], t.entries[path.Dir(full)]
	switch {
	case found != nil && !found.onDisk:
		return found, found.mode, nil
	case found == nil && parent != nil && parent.err != nil:
		return nil, 0, parent.err
	case found == nil && parent != nil && !parent.onDisk:
		return nil, 0, syscall.ENOENT
	case found == nil && !strings.HasPrefix(full, t.top+"/") && strings.HasPrefix(t.top, full+"/"):
		return nil, fs.ModeDir, nil
	}
	info, err := os.Lstat(full)
	if err != nil {
		return nil, 0, err.(*fs.PathError).Err //nolint:errorlint // Lstat promises the type
	}
	return nil, info.Mode(), nil
}

func (t *tree) Stat(name string) (fs.FileInfo, error) {
	full, found, err := t.resolve(name)
	switch {
	case err != nil:
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	case found == nil:
		return os.Stat(full)
	}
	return found, nil
}

func (t *tree) Open(name string) (fs.File, error) {
	full, found, err := t.resolve(name)
	if err == nil && found == nil {
		return os.Open(full)
	}
	var content []byte
	if err == nil {
		content, err = found.content()
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &file{Reader: bytes.NewReader(content), info: found, unlisted: found.members}, nil
}

type file struct {
	*bytes.Reader
	info     *entry
	unlisted []*entry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (*file) Close() error                 { return nil }

func (f *file) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(f.unlisted) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(f.unlisted) {
		count = len(f.unlisted)
	}
	members := make([]fs.DirEntry, count)
	for i := range members {
		members[i] = fs.FileInfoToDirEntry(f.unlisted[i])
	}
	f.unlisted = f.unlisted[count:]
	return members, nil
}
