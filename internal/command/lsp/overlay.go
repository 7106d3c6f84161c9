package lsp

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/afero"
)

// buffer is a file that the editor has open.
type buffer struct{ uri, text string }

// buffers are by their real path.
type buffers map[string]buffer

// folder is the project's, as the editor spells it and without links.
type folder struct{ spelt, real string }

func folderAt(path string) folder { return folder{path, realPath(path)} }

// shorten leaves the folder out of a message.
func (f folder) shorten(message string) string {
	return strings.NewReplacer(f.spelt+"/", "", f.real+"/", "").Replace(message)
}

// uri spells a real path as the editor does.
func (b buffers) uri(path string, root folder) string {
	if open := b[path]; open.uri != "" {
		return open.uri
	}
	if below, isInside := strings.CutPrefix(path, root.real+"/"); isInside {
		return uriOf(filepath.Join(root.spelt, below))
	}
	return uriOf(path)
}

// overlay is the disk with the editor's texts laid over it.
type overlay struct {
	*afero.CopyOnWriteFs
	disk afero.Fs
}

func (b buffers) over(disk afero.Fs) afero.Fs {
	layer := afero.NewMemMapFs()
	for path, open := range b {
		_ = afero.WriteFile(layer, path, []byte(open.text), 0o644) // memory refuses no write
	}
	return overlay{afero.NewCopyOnWriteFs(disk, layer).(*afero.CopyOnWriteFs), disk}
}

// Stat describes a folder as the disk does, since only that tells a link to a folder above it.
func (o overlay) Stat(path string) (fs.FileInfo, error) {
	if info, err := o.disk.Stat(path); err == nil && info.IsDir() {
		return info, nil
	}
	return o.CopyOnWriteFs.Stat(path)
}

// realPath follows links as far as the path exists.
func realPath(path string) string {
	if parent := filepath.Dir(path); parent != path {
		return followLink(filepath.Join(realPath(parent), filepath.Base(path)))
	}
	return path
}

// followLink takes a path whose folder holds no link.
func followLink(path string) string {
	if _, err := os.Readlink(path); err != nil {
		return path
	}
	resolved, _ := filepath.EvalSymlinks(path) // a broken link stands for itself
	return cmp.Or(resolved, path)
}
