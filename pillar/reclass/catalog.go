package reclass

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/source/diskfs"
)

// file is a node or class, which is read when it is first needed.
type file struct {
	name string
	fsys afero.Fs
	path string
	// stem is the path below the nodes or classes folder, without the extension.
	stem string

	// irregular marks a pipe or device, which reading might wait on for ever.
	irregular bool
	// mounted marks a class that a formula brings, and surveyed one that only ReadRest has read.
	mounted, surveyed bool

	// claimed is set by the prefetch that will read the file.
	claimed atomic.Bool
	once    sync.Once
	entity  *entity
	source  atomic.Pointer[diag.Source]
}

// catalog holds files by the name of their node or class.
type catalog map[string]*file

// folders returns the folders of nodes and of classes.
func (s *Settings) folders() (nodes, classes string, err error) {
	nodes, classes = s.locate(s.NodesURI, "nodes"), s.locate(s.ClassesURI, "classes")
	for _, pair := range [][2]string{{nodes, classes}, {classes, nodes}} {
		if inside, err := filepath.Rel(pair[0], pair[1]); err == nil && filepath.IsLocal(inside) {
			return "", "", fmt.Errorf("the directories of nodes (%s) and of classes (%s) must not overlap", nodes, classes)
		}
	}
	return nodes, classes, nil
}

// recogniseKapitan takes the folder targets for the nodes if there is no other, and then follows Kapitan's ways.
func (s *Settings) recogniseKapitan(fsys afero.Fs) {
	isFolder := func(uri string) bool {
		found, _ := afero.IsDir(fsys, s.locate(uri, ""))
		return found
	}
	if s.NodesURI == "nodes" && !isFolder("nodes") && isFolder("targets") {
		s.NodesURI = "targets"
		s.kapitan = true
		s.AllowNoneOverride = true
		s.NodeListSeesParameters = true
	}
}

func (s *Settings) locate(uri, fallback string) string {
	if uri == "" {
		uri = fallback
	}
	if !filepath.IsAbs(uri) {
		uri = filepath.Join(s.InventoryBaseURI, uri)
	}
	if rest, ok := strings.CutPrefix(uri, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return filepath.Clean(uri)
}

func (s *Settings) nodeName(stem string) string {
	if s.ComposeNodeName && !strings.HasPrefix(stem, "_") {
		return strings.ReplaceAll(stem, "/", ".")
	}
	return path.Base(stem)
}

func className(stem string) string {
	return strings.ReplaceAll(strings.TrimSuffix(stem, "/init"), "/", ".")
}

// folder is one step of a scan.
type folder struct {
	path   string
	parent *folder

	files   []*file
	folders []*folder
	err     error
}

// scan finds the YAML files below root, following links. kind is "node" or "class".
func scan(fsys afero.Fs, root, kind string, nameOf func(stem string) string) (catalog, error) {
	top := &folder{path: root}
	var count, files atomic.Int64
	spread([]*folder{top}, func(f *folder) []*folder {
		if count.Add(1) <= MaxFolders {
			f.read(fsys, root, nameOf)
			files.Add(int64(len(f.files)))
		}
		return f.folders
	})
	if count.Load() > MaxFolders {
		return nil, fmt.Errorf("%s holds more than the limit of %d directories", root, MaxFolders)
	}
	var faults diag.List
	found := make(catalog, files.Load())
	for pending := []*folder{top}; len(pending) > 0; pending = append(pending[1:], pending[0].folders...) {
		if err := pending[0].err; err != nil {
			faults.Add(fmt.Errorf("cannot read the %s directory: %w", kind, err))
		}
		for _, file := range pending[0].files {
			if other := found[file.name]; other != nil {
				faults.Addf((&diag.Source{Name: file.path}).At(0), "the %s %s is also defined by %s", kind, file.name, other.path)
			}
			found[file.name] = file
		}
	}
	return found, faults.Err()
}

func (f *folder) read(fsys afero.Fs, root string, nameOf func(stem string) string) {
	var entries []fs.DirEntry
	entries, f.err = diskfs.ReadDir(fsys, f.path)
	for _, entry := range entries {
		name, mode := entry.Name(), entry.Type()
		full := f.path + "/" + name
		if mode&fs.ModeSymlink != 0 {
			info, err := fsys.Stat(full)
			if errors.Is(err, diskfs.ErrOutside) {
				f.err = err
			}
			if err == nil {
				mode = info.Mode()
				if info.IsDir() && f.within(fsys, info) {
					continue
				}
			}
		}
		isFolder := entry.IsDir() || mode.IsDir()
		extension := path.Ext(name)
		switch {
		case !isFolder && (extension == ".yml" || extension == ".yaml"):
			stem := full[len(root)+1 : len(full)-len(extension)]
			f.files = append(f.files, &file{name: nameOf(stem), fsys: fsys, path: full, stem: stem, irregular: !mode.IsRegular()})
		case isFolder && name[0] != '.' && name != "CVS" && name != "SCCS":
			f.folders = append(f.folders, &folder{path: full, parent: f})
		}
	}
}

// within reports whether target is this folder or one above it, so that following it would not end.
func (f *folder) within(fsys afero.Fs, target fs.FileInfo) bool {
	for ; f != nil; f = f.parent {
		if info, err := fsys.Stat(f.path); err == nil && os.SameFile(info, target) {
			return true
		}
	}
	return false
}

func (s *Settings) scan(fsys afero.Fs, root, kind string, nameOf func(stem string) string) (catalog, error) {
	if s.OptionalFolders {
		if _, err := fsys.Stat(root); errors.Is(err, fs.ErrNotExist) {
			return catalog{}, nil
		}
	}
	return scan(fsys, root, kind, nameOf)
}

// mount adds the classes of a mount that the catalog does not have yet.
func (c catalog) mount(fsys afero.Fs, mount Mount) error {
	if mount.Fs != nil {
		fsys = mount.Fs
	}
	mounted, err := scan(fsys, filepath.Clean(mount.Dir), "class", func(stem string) string {
		return className(path.Join(mount.Prefix, stem))
	})
	for name, file := range mounted {
		if c[name] == nil {
			file.mounted = true
			c[name] = file
		}
	}
	return err
}
