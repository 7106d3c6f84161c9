// Package diskfs spares the system calls that afero adds on the real file system, where a run reads
// thousands of small files. Any other afero.Fs is used as it is.
package diskfs

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/spf13/afero"
)

// ReadDir lists a folder, sorted by name, without describing each member.
func ReadDir(fsys afero.Fs, path string) ([]fs.DirEntry, error) {
	if _, ok := fsys.(*afero.OsFs); ok {
		return os.ReadDir(path)
	}
	return afero.NewIOFS(fsys).ReadDir(path)
}

// Regular returns fsys for opening paths that are known to be no pipes or devices.
func Regular(fsys afero.Fs) afero.Fs {
	if _, ok := fsys.(*afero.OsFs); ok {
		return regularFiles{}
	}
	return fsys
}

type regularFiles struct{ afero.OsFs }

// Open asks for the mode that Go would otherwise set and unset again, with four system calls.
func (r regularFiles) Open(path string) (afero.File, error) {
	return r.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
