package tree

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/spf13/afero"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/source/fileroots"
)

// Prefetch takes files up to smallFile bytes, and maxBatch of them in one request.
const (
	smallFile = 64 << 10
	maxBatch  = 500
)

// Fs is the controller's file roots on a node. It is read-only and safe for concurrent use.
type Fs struct {
	afero.Fs
	all     listing
	members func() map[string][]string

	mutex sync.Mutex
	store store
}

// Open returns the roots that a listing describes, keeping their content in dir.
func Open(dir string, blob wire.Blob, fetch Fetch) (*Fs, error) {
	f := &Fs{Fs: afero.NewReadOnlyFs(afero.NewMemMapFs()), store: store{dir: dir, fetch: fetch, verified: map[string]bool{}}}
	f.members = sync.OnceValue(f.findMembers)
	isNew := !f.store.holds(blob)
	if isNew {
		if err := f.store.download([]wire.Blob{blob}); err != nil {
			return nil, fmt.Errorf("cannot fetch the list of files: %w", err)
		}
	}
	data, err := os.ReadFile(f.store.path(blob))
	if err == nil {
		err = json.Unmarshal(data, &f.all)
	}
	if isNew && err == nil {
		digests := map[string]bool{blob.Digest: true}
		for _, listed := range f.all.Entries {
			digests[listed.Digest] = true
		}
		f.store.keepOnly(digests)
	}
	return f, err
}

// Roots returns the file roots, and the folders of the setting module_dirs.
func (f *Fs) Roots() (roots []fileroots.Root, moduleDirs []string) {
	for _, listed := range f.all.Roots {
		roots = append(roots, fileroots.Root{Env: listed.Env, Fs: f, Dir: listed.Dir, Label: listed.Label})
	}
	return roots, f.all.ModuleDirs
}

func (f *Fs) findMembers() map[string][]string {
	members := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(f.all.Entries)) {
		if name != "/" {
			members[path.Dir(name)] = append(members[path.Dir(name)], name)
		}
	}
	return members
}

func (f *Fs) Stat(name string) (fs.FileInfo, error) {
	listed, ok := f.all.Entries[path.Clean(name)]
	if !ok || listed.Mode&fs.ModeSymlink != 0 {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return info{name, listed}, nil
}

func (f *Fs) ReadlinkIfPossible(name string) (string, error) {
	return f.all.Entries[path.Clean(name)].Target, nil
}

func (f *Fs) Open(name string) (afero.File, error) {
	name = path.Clean(name)
	described, err := f.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case described.IsDir():
		empty, err := f.Fs.Open("/")
		return folder{empty, f, name}, err
	case !described.Mode().IsRegular():
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	blob := f.all.Entries[name].Blob
	if !f.store.holds(blob) {
		if err := f.store.download([]wire.Blob{blob}); err != nil {
			// Not wrapped: a preview must not take this for a file that an earlier state will make.
			return nil, fmt.Errorf("cannot fetch %s from the controller: %s", name, err.Error())
		}
	}
	return os.Open(f.store.path(blob))
}

// Prefetch fetches files that the node is about to read. That spares a first run a round trip for each.
func (f *Fs) Prefetch(names []string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var blobs []wire.Blob
	seen := map[wire.Blob]bool{}
	for _, name := range names {
		blob := f.all.Entries[path.Clean(name)].Blob
		if blob.Digest != "" && blob.Size <= smallFile && !seen[blob] && !f.store.holds(blob) {
			blobs = append(blobs, blob)
		}
		seen[blob] = true
	}
	for batch := range slices.Chunk(blobs, maxBatch) {
		if err := f.store.download(batch); err != nil {
			return fmt.Errorf("cannot fetch the states' sources from the controller: %w", err)
		}
	}
	return nil
}

// folder lists all of its members at once, which is how afero.ReadDir asks.
type folder struct {
	afero.File
	fs   *Fs
	path string
}

func (d folder) Readdir(int) ([]fs.FileInfo, error) {
	var infos []fs.FileInfo
	for _, name := range d.fs.members()[d.path] {
		listed := d.fs.all.Entries[name]
		if listed.Target != "" {
			listed = entry{Mode: fs.ModeSymlink | fs.ModePerm}
		}
		infos = append(infos, info{name, listed})
	}
	return infos, nil
}
