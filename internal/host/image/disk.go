package image

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// disk is a frozen tree of files, and the accounts that they name.
type disk struct {
	// entries has paths without links for keys.
	entries map[host.Path]entry
	inodes  uint64
	members func() map[host.Path][]host.Info
	accounts
}

type entry struct {
	info    host.Info
	content host.Bytes
	// standIn marks a file of a built-in system.
	standIn bool
}

// with returns d if there are no files, and otherwise a copy that has them. A nil disk is empty.
func (d *disk) with(files map[host.Path]File) *disk {
	if d != nil && len(files) == 0 {
		return d
	}
	next := &disk{entries: map[host.Path]entry{}}
	if d == nil {
		next.store("/", File{Dir: true})
	} else {
		next.entries, next.inodes = maps.Clone(d.entries), d.inodes
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		next.add(path, files[path])
	}
	next.members, next.accounts = sync.OnceValue(next.index), newAccounts(next)
	return next
}

// add puts a file where its path leads, making folders of all that is on the way.
func (d *disk) add(path host.Path, file File) {
	if place, err := d.resolver(false).Follow(path.Dir()); err == nil && path != "/" {
		path = place.Path.Join(path.Base())
	}
	for parent := path.Dir(); d.entries[parent].info.Kind != host.Dir; parent = parent.Dir() {
		d.store(parent, File{Dir: true})
	}
	file.Dir = file.Dir || path == "/"
	d.store(path, file)
}

func (d *disk) store(path host.Path, file File) {
	d.inodes++
	info := host.Info{
		Name: path.Base(), Kind: host.File, Mode: cmp.Or(file.Mode, 0o644), UID: file.UID, GID: file.GID,
		Size: int64(len(file.Content)), Links: 1, ModTime: time.Unix(1_700_000_000, 0), ID: host.FileID{Device: 1, Inode: d.inodes},
	}
	info.AccessTime, info.ChangeTime = info.ModTime, info.ModTime
	switch {
	case file.Dir:
		info.Kind, info.Mode, info.Size, info.Links = host.Dir, cmp.Or(file.Mode, 0o755), 4096, 2
	case file.Target != "":
		info.Kind, info.Mode, info.Size, info.Target = host.Symlink, 0o777, int64(len(file.Target)), file.Target
	}
	d.entries[path] = entry{info: info, content: host.Bytes(file.Content)}
}

func (d *disk) index() map[host.Path][]host.Info {
	members := map[host.Path][]host.Info{}
	for path, entry := range d.entries {
		if path != "/" {
			members[path.Dir()] = append(members[path.Dir()], entry.info)
		}
	}
	for _, infos := range members {
		slices.SortFunc(infos, func(a, b host.Info) int { return strings.Compare(a.Name, b.Name) })
	}
	return members
}

func (d *disk) resolver(guard bool) posix.Resolver {
	return posix.Resolver{Guard: guard, Lstat: func(path host.Path) (host.Info, error) { return d.entries[path].info, nil }}
}

func (d *disk) IsStandIn(path host.Path) bool { return d.entries[path].standIn }

func (d *disk) Umask() host.Mode { return 0o022 }

func (d *disk) Lstat(path host.Path) (host.Info, error) {
	// An overlay asks for one name at a time, in a folder that it has resolved.
	if found, exists := d.entries[path]; exists {
		return found.info, nil
	}
	if d.entries[path.Dir()].info.Kind == host.Dir {
		return host.Info{}, posix.ReadError(path, syscall.ENOENT)
	}
	return d.resolver(false).Describe(path, false)
}

func (d *disk) Stat(path host.Path) (host.Info, error) { return d.resolver(false).Describe(path, true) }

func (d *disk) Resolve(path host.Path) (host.Path, error) {
	place, err := d.resolver(true).Follow(path)
	return place.Path, posix.ReadError(path, err)
}

func (d *disk) ReadDir(path host.Path) ([]host.Info, error) {
	place, err := d.resolver(true).Follow(path)
	if err = cmp.Or(err, place.NotFolder()); err != nil {
		return nil, posix.ReadError(path, err)
	}
	return slices.Clone(d.members()[place.Path]), nil
}

func (d *disk) Content(path host.Path) (host.Content, error) {
	place, err := d.resolver(true).Follow(path)
	if err = cmp.Or(err, place.Missing(), posix.NotRegular(place.Info)); err != nil {
		return nil, posix.ReadError(path, err)
	}
	return d.entries[place.Path].content, nil
}

// A simulated file has no extended attributes.
func (d *disk) Xattr(path host.Path, _ host.Xattr) ([]byte, error) {
	_, err := d.Lstat(path)
	return nil, err
}
