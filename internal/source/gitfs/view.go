package gitfs

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"

	"github.com/spf13/afero"
)

// View returns a file system that holds only a commit, so that no link leads to the disk. In the returned folder,
// the commit's folder root appears at mountpoint. The folder is missing if the commit has no such root.
func (m *Mirror) View(commit, root, mountpoint string) (_ *Fs, folder string, _ error) {
	top := fmt.Sprintf("/gitfs/%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{commit, root, mountpoint})))
	t := &tree{top: "/", isSealed: true, entries: map[string]*entry{"/": {name: "/", mode: fs.ModeDir | 0o755}}}
	if err := t.load(m.repo, top+"/commit", commit); err != nil {
		return nil, "", err
	}
	folder = top + "/mount"
	source, found, err := t.resolve(path.Join(top, "commit", path.Join("/", root)))
	if err == nil && found.IsDir() {
		t.add(path.Join(folder, path.Join("/", mountpoint)), &entry{mode: found.mode, graft: source})
	}
	return &Fs{FromIOFS: afero.FromIOFS{FS: t}, tree: t}, folder, nil
}
