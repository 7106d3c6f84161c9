package overlay

import (
	"maps"
	"syscall"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// xattrs are the extended attributes of a node: those that were set, over those of a path in the base.
type xattrs struct {
	set map[host.Xattr][]byte
	// replaced is the base's file whose place the node has taken.
	replaced host.Path
}

func (x *xattrs) put(name host.Xattr, data []byte) {
	if x.set == nil {
		x.set = map[host.Xattr][]byte{}
	}
	x.set[name] = data
}

// inherited returns what a file that replaces n starts with.
func (n *node) inherited() xattrs {
	kept := xattrs{set: map[host.Xattr][]byte{}, replaced: n.xattrs.replaced}
	maps.Copy(kept.set, n.xattrs.set)
	kept.set[host.InodeFlags] = nil
	if n.origin != "" {
		kept.replaced = n.origin
	}
	return kept
}

func (f *files) Xattr(path host.Path, name host.Xattr) ([]byte, error) {
	if f.untouched() {
		return f.base.Xattr(path, name)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	e, err := f.entry(path)
	if err == nil && e.old == nil {
		err = syscall.ENOENT
	}
	if err != nil {
		return nil, posix.ReadError(path, err)
	}
	data, known := e.old.xattrs.set[name]
	switch {
	case known:
		return data, nil
	case e.old.origin != "":
		return f.base.Xattr(e.old.origin, name)
	case e.old.xattrs.replaced != "":
		return f.base.Xattr(e.old.xattrs.replaced, name)
	}
	return nil, nil
}

func (f *files) SetXattr(path host.Path, file host.FileID, name host.Xattr, data []byte) error {
	return posix.Error("change the attributes of", path, f.at(path, func(e entry) error {
		switch {
		case e.old == nil:
			return syscall.ENOENT
		case e.old.info.ID != file:
			return posix.ErrSwapped
		case !f.self.owns(e.old.info):
			return syscall.EPERM
		}
		e.old.xattrs.put(name, data)
		if path != "/" {
			f.link(e, e.old)
		}
		return nil
	}))
}

// passOn gives a new member what its folder's default ACL holds for it.
func (f *files) passOn(folder, member *node) {
	list, known := folder.xattrs.set[host.DefaultACL]
	if !known && folder.origin != "" {
		list, _ = f.base.Xattr(folder.origin, host.DefaultACL) // one that cannot be read is not foreseen
		folder.xattrs.put(host.DefaultACL, list)
	}
	if list == nil || member.xattrs.set != nil || member.info.Kind == host.Symlink {
		return
	}
	member.xattrs.set = map[host.Xattr][]byte{host.AccessACL: list}
	if member.info.Kind == host.Dir {
		member.xattrs.set[host.DefaultACL] = list
	}
}
