// Package diskfs reads a project from the real file system. It spares the system calls that afero adds, as a
// run reads thousands of small files, and keeps offline commands inside the project. Any other afero.Fs is used as it is.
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
	if c, ok := fsys.(*confined); ok {
		return within(c, path, false, func(resolved string) ([]fs.DirEntry, error) { return ReadDir(c.Fs, resolved) })
	}
	return afero.NewIOFS(fsys).ReadDir(path)
}

// Regular returns fsys for opening paths that are known to be no pipes or devices.
func Regular(fsys afero.Fs) afero.Fs {
	switch fsys := fsys.(type) {
	case *afero.OsFs:
		return regularFiles{}
	case *confined:
		return confinedRegular{fsys}
	}
	return fsys
}

type confinedRegular struct{ *confined }

func (c confinedRegular) Open(path string) (afero.File, error) {
	return within(c.confined, path, false, Regular(c.Fs).Open)
}

type regularFiles struct{ afero.OsFs }

// Open asks for the mode that Go would otherwise set and unset again, with four system calls.
func (r regularFiles) Open(path string) (afero.File, error) {
	return r.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
