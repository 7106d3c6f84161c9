package overlay

import (
	"maps"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

func (f *files) Umask() host.Mode { return f.base.Umask() }

// untouched reports whether the base can answer by itself.
func (f *files) untouched() bool { return f.machine.writes.Load() == 0 }

func (f *files) Lstat(path host.Path) (host.Info, error) {
	if f.untouched() {
		return f.base.Lstat(path)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.resolver(false).Describe(path, false)
}

func (f *files) Stat(path host.Path) (host.Info, error) {
	if f.untouched() {
		return f.base.Stat(path)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.resolver(false).Describe(path, true)
}

func (f *files) Resolve(path host.Path) (host.Path, error) {
	if f.untouched() {
		return f.base.Resolve(path)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	place, err := f.resolver(true).Follow(path)
	return place.Path, posix.ReadError(path, err)
}

func (f *files) ReadDir(path host.Path) ([]host.Info, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	folder, place, err := f.open(path)
	if err == nil {
		err = place.NotFolder()
	}
	if err != nil {
		return nil, posix.ReadError(path, err)
	}
	members, err := f.list(folder)
	if err != nil {
		return nil, posix.ReadError(path, err)
	}
	infos := make([]host.Info, 0, len(members))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		infos = append(infos, members[name].describe(name))
	}
	return infos, nil
}

func (f *files) Content(path host.Path) (host.Content, error) {
	if f.untouched() {
		return f.base.Content(path)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	file, _, err := f.open(path)
	if err == nil {
		err = f.self.may(file.info, read)
	}
	if err == nil {
		err = posix.NotRegular(file.info)
	}
	if err != nil {
		return nil, posix.ReadError(path, err)
	}
	if file.origin == "" {
		return file.content, nil
	}
	content, err := f.base.Content(file.origin)
	return content, posix.ReadError(path, cause(err))
}

// Change is a path that differs from the base. After is of kind Absent for one that was removed.
type Change struct {
	Path          host.Path
	Before, After host.Info
}

// Changes lists the paths that were written, sorted. A folder that was removed stands for its members.
func (f *files) Changes() []Change {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.root == nil {
		return nil
	}
	before, _ := f.base.Lstat("/")
	return f.appendChanges(nil, "/", before, f.root)
}

func (f *files) appendChanges(changes []Change, path host.Path, before host.Info, now *node) []Change {
	after := now.describe(path.Base())
	if after.ID != before.ID || after.Mode != before.Mode || !posix.SameOwner(after, before) || !after.ModTime.Equal(before.ModTime) && after.Kind != host.Dir {
		changes = append(changes, Change{Path: path, Before: before, After: after})
	}
	if after.Kind != host.Dir {
		return changes
	}
	members := now.members
	if now.origin != path {
		members, _ = f.list(now)
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var was host.Info
		if before.Kind == host.Dir {
			was, _ = f.base.Lstat(path.Join(name))
		}
		changes = f.appendChanges(changes, path.Join(name), was, members[name])
	}
	return changes
}
