package host

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"time"
)

// FileView reads files. A path that does not exist gives an error that matches fs.ErrNotExist.
//
// At any step of any path, here and in FileWriter, a link that another user owns is not followed to
// something that this user does not own: the error matches ErrForeignLink. Lstat and Stat reach no
// content and change nothing, so they follow any link, such as a virtualenv's to the system's Python.
type FileView interface {
	XattrView
	// Lstat describes the path itself.
	Lstat(Path) (Info, error)
	// Stat describes what the path leads to.
	Stat(Path) (Info, error)
	// Resolve follows every link. The result need not exist.
	Resolve(Path) (Path, error)
	// ReadDir describes a folder's members as Lstat does, sorted by name.
	ReadDir(Path) ([]Info, error)
	// Content returns what a regular file holds, following links.
	// Replacing the file later does not change it.
	Content(Path) (Content, error)
	// Umask returns the bits that new files lack unless their mode is given.
	Umask() Mode
}

// FileWriter changes files. Each call is a whole outcome that happens atomically or not at all. It
// acts on the path itself, never on what a link there leads to, and the parent must exist.
type FileWriter interface {
	XattrWriter
	// PutFile creates a file, or replaces a file or link. A replaced file keeps the owner, mode and
	// extended attributes that Attrs leaves out.
	PutFile(Path, Content, Attrs) error
	// PutDir creates a folder. If anything is there, the error matches fs.ErrExist.
	PutDir(Path, Attrs) error
	// PutSymlink creates a link, or replaces a file or link.
	PutSymlink(link Path, target string, attrs Attrs) error
	// PutHardlink gives an existing file another name, replacing a file or link.
	PutHardlink(link, existing Path) error
	// SetAttrs changes the attributes that are given.
	SetAttrs(Path, Attrs) error
	// Remove deletes a path and all below it, but never enters a mount point. It is no error if nothing is there.
	Remove(Path) error
	// Rename moves a path, also between file systems, replacing a file or link.
	Rename(from, to Path) error
}

// ErrForeignLink is the refusal to follow another user's link.
var ErrForeignLink = errors.New("another user's link is not followed")

// Kind is the type of a directory entry.
type Kind uint8

// The kinds. The zero Kind stands for a path that does not exist.
const (
	Absent Kind = iota
	File
	Dir
	Symlink
	// Special is a device, pipe or socket.
	Special
)

// Info describes a directory entry.
type Info struct {
	Name     string
	Kind     Kind
	Mode     Mode
	UID, GID int
	Size     int64
	// Links counts a file's names.
	Links int
	// ModTime dates the content, AccessTime the last read, and ChangeTime the last change of anything, such as the mode.
	ModTime, AccessTime, ChangeTime time.Time
	// Target is where a symbolic link points.
	Target string
	ID     FileID
}

// FileID is the same for all names of one file, and differs between files.
type FileID struct{ Device, Inode uint64 }

// Attrs are the attributes to give a path. What is nil or zero is left as it is, or as the system makes it.
type Attrs struct {
	Mode     *Mode
	UID, GID *int
	ModTime  time.Time
	// Umask replaces the host's, for a new path without Mode.
	Umask *Mode
	// Only makes SetAttrs fail if the path is no longer this file. Recursion gives each Member's ID.
	Only FileID
	// CopyOf is the path from which PutFile's content was read. Undo spares the copy if it cannot bring that back.
	CopyOf Path
	// After, if set, is awaited by PutFile before the old content goes.
	After *sync.WaitGroup
}

// Content is bytes that can be read any number of times, so that large files stream.
type Content interface {
	// Open starts reading. Where it costs nothing, the reader is also an io.ReaderAt.
	Open() (io.ReadCloser, error)
	Size() int64
}

// Bytes is Content in memory.
type Bytes []byte

func (b Bytes) Open() (io.ReadCloser, error) { return bytesReader{bytes.NewReader(b)}, nil }

func (b Bytes) Size() int64 { return int64(len(b)) }

type bytesReader struct{ *bytes.Reader }

func (bytesReader) Close() error { return nil }

// IsSettled reports whether a file's time is so old that any later write gives it another, on the coarsest of file systems.
func IsSettled(modified time.Time) bool { return time.Since(modified) > 2*time.Second }
