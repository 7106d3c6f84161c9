package fileroots

import (
	"io"
	"io/fs"
	"path"
	"sync"
	"syscall"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/source/diskfs"
)

// File is an entry of a root. A regular one is a host.Content.
type File struct {
	// Path is relative to the roots, and Name is what messages call the file.
	Path, Name string
	// Info describes what a link leads to, if it leads anywhere.
	Info fs.FileInfo
	// Target is set on a symbolic link that List found.
	Target string
	// Source returns the text, read once. While that stays the same, so does the pointer, which can key a cache.
	Source func() (*diag.Source, error)

	root Root
}

func (r *Roots) newFile(root Root, relative string, info fs.FileInfo) *File {
	file := &File{Path: relative, Name: path.Join(root.Label, root.below(relative)), Info: info, root: root}
	file.Source = sync.OnceValues(func() (*diag.Source, error) { return r.read(file) })
	return file
}

// reading is a file's text, with what stat said before it was read.
type reading struct {
	source *diag.Source
	// settled is nil where an edit might not show in it.
	settled *syscall.Stat_t
}

func (r *Roots) read(file *File) (*diag.Source, error) {
	stored, _ := r.sources.Load(file.Name)
	earlier, _ := stored.(reading)
	status, _ := file.Info.Sys().(*syscall.Stat_t)
	if status != nil && earlier.settled != nil && *status == *earlier.settled {
		return earlier.source, nil
	}
	if !host.IsSettled(file.Info.ModTime()) {
		status = nil
	}
	source, err := diag.ReadSource(diskfs.Regular(file.root.Fs), file.FullPath(), file.Name)
	if err != nil {
		return nil, err
	}
	if earlier.source != nil && earlier.source.Text == source.Text {
		source = earlier.source
	}
	r.sources.Store(file.Name, reading{source, status})
	return source, nil
}

// FullPath returns the path on the root's file system.
func (f *File) FullPath() string { return path.Join(f.root.Dir, f.root.below(f.Path)) }

func (f *File) Open() (io.ReadCloser, error) { return diskfs.Regular(f.root.Fs).Open(f.FullPath()) }

func (f *File) Size() int64 { return f.Info.Size() }

// ContentID is the same for files with the same content, such as one file on two branches. It is "" if that is not known.
func (f *File) ContentID() string {
	if known, ok := f.Info.(interface{ ContentID() string }); ok {
		return known.ContentID()
	}
	return ""
}
