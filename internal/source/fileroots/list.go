package fileroots

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/afero"
)

// List returns every file, folder and link below dir in all roots of env, sorted by path. It follows
// links to folders, as Salt does, but not into a folder that it is already inside.
func (r *Roots) List(env, dir string) ([]*File, error) {
	clean, err := confine(dir)
	if err != nil {
		return nil, err
	}
	r.note(clean)
	r.asked.Store(clean, true)
	if clean != "." {
		return r.list(env, clean)
	}
	whole, _ := r.wholes.LoadOrStore(env, sync.OnceValues(func() ([]*File, error) { return r.list(env, clean) }))
	files, err := whole.(func() ([]*File, error))()
	return slices.Clone(files), err
}

func (r *Roots) list(env, clean string) ([]*File, error) {
	found := map[string]*File{}
	for _, root := range r.Of(env) {
		info, err := root.Fs.Stat(path.Join(root.Dir, clean))
		if err == nil && info.IsDir() {
			err = r.walk(root, clean, []fs.FileInfo{info}, found)
		}
		if err != nil && !isAbsent(err) {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *File) int { return strings.Compare(a.Path, b.Path) }), nil
}

func (r *Roots) walk(root Root, dir string, ancestors []fs.FileInfo, found map[string]*File) error {
	members, err := afero.ReadDir(root.Fs, path.Join(root.Dir, dir))
	if err != nil {
		return err
	}
	for _, info := range members {
		file := r.newFile(root, path.Join(dir, info.Name()), info)
		if root.ignores(file.Path) {
			continue
		}
		if err := file.followLink(); err != nil {
			return err
		}
		if found[file.Path] == nil {
			found[file.Path] = file
		}
		loops := slices.ContainsFunc(ancestors, func(ancestor fs.FileInfo) bool {
			return ancestor == file.Info || os.SameFile(ancestor, file.Info)
		})
		if file.Info.IsDir() && !loops && file.Path != ".git" {
			if err := r.walk(root, file.Path, append(slices.Clip(ancestors), file.Info), found); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) followLink() (err error) {
	links, ok := f.root.Fs.(afero.LinkReader)
	if !ok || f.Info.Mode()&fs.ModeSymlink == 0 {
		return nil
	}
	if info, err := f.root.Fs.Stat(f.FullPath()); err == nil {
		f.Info = info
	}
	f.Target, err = links.ReadlinkIfPossible(f.FullPath())
	return err
}
