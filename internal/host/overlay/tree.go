package overlay

import (
	"cmp"
	"math/rand/v2"
	"strings"
	"sync"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// files is the part of Overlay that deals with files: a tree of what was written, and of the folders
// and links on the way to anything that was read.
type files struct {
	machine *Overlay
	base    host.FileView
	self    identity

	mutex sync.Mutex
	root  *node
	// changed holds the base's files that were altered, so that all their names show it.
	changed map[host.FileID]*node
	// lastID is that of the newest file, on a device that no other overlay has.
	lastID host.FileID
}

// node is a file, folder or link, under any number of names.
type node struct {
	info host.Info
	// origin is the path in the base that has the content or the other members; a new node has none.
	origin  host.Path
	content host.Content
	xattrs  xattrs
	// members holds nil for a name that was removed.
	members map[string]*node
}

func newFiles(machine *Overlay) *files {
	return &files{
		machine: machine, base: machine.base, self: newIdentity(machine.base),
		changed: map[host.FileID]*node{}, lastID: host.FileID{Device: rand.Uint64()},
	}
}

// find returns the node at a path whose parents hold no link, or nil.
func (f *files) find(path host.Path) (*node, error) {
	if path != "/" {
		parentPath, name := split(path)
		parent, err := f.find(parentPath)
		if parent == nil {
			return nil, err
		}
		return f.member(parent, name)
	}
	if f.root == nil {
		info, err := f.base.Lstat("/")
		if err != nil {
			return nil, err
		}
		f.root = &node{info: info, origin: "/"}
	}
	return f.root, nil
}

// split is Dir and Base without the cost of cleaning a path that is clean. The root has no name.
func split(path host.Path) (parent host.Path, name string) {
	slash := strings.LastIndexByte(string(path), '/')
	return path[:max(slash, 1)], string(path[slash+1:])
}

func (f *files) member(folder *node, name string) (*node, error) {
	if err := f.self.may(folder.info, search); err != nil {
		return nil, err
	}
	if len(name) > maxName {
		return nil, errNameTooLong
	}
	if known, ok := folder.members[name]; ok || folder.origin == "" {
		return known, nil
	}
	info, err := host.OrAbsent(f.base.Lstat(folder.origin.Join(name)))
	if info.Kind == host.Absent {
		return nil, cause(err)
	}
	return f.adopt(folder, info), nil
}

// adopt returns the node for a member that the base has.
func (f *files) adopt(folder *node, info host.Info) *node {
	if altered, ok := f.changed[info.ID]; ok {
		return altered
	}
	adopted := &node{info: info, origin: folder.origin.Join(info.Name)}
	if info.Kind == host.Dir {
		folder.set(info.Name, adopted)
	}
	return adopted
}

func (n *node) set(name string, member *node) {
	if n.members == nil {
		n.members = map[string]*node{}
	}
	n.members[name] = member
}

// describe returns what Lstat would under name. A nil node is absent.
func (n *node) describe(name string) host.Info {
	if n == nil {
		return host.Info{}
	}
	info := n.info
	info.Name = name
	return info
}

// list returns a folder's members by name.
func (f *files) list(folder *node) (map[string]*node, error) {
	if err := f.self.may(folder.info, read); err != nil {
		return nil, err
	}
	members := map[string]*node{}
	if folder.origin != "" {
		infos, err := f.base.ReadDir(folder.origin)
		if err != nil {
			return nil, cause(err)
		}
		for _, info := range infos {
			if _, known := folder.members[info.Name]; !known {
				members[info.Name] = f.adopt(folder, info)
			}
		}
	}
	for name, member := range folder.members {
		if member != nil {
			members[name] = member
		}
	}
	if len(members) == 0 {
		return members, nil
	}
	return members, f.self.may(folder.info, search)
}

func (f *files) resolver(guard bool) posix.Resolver {
	// A walk asks for one member after another, so the last answer is mostly the next one's parent.
	var lastPath host.Path
	var last *node
	return posix.Resolver{Guard: guard, Self: f.self.uid, Lstat: func(asked host.Path) (info host.Info, err error) {
		parent, name := split(asked)
		if last != nil && name != "" && parent == lastPath {
			last, err = f.member(last, name)
		} else {
			last, err = f.find(asked)
		}
		lastPath = asked
		return last.describe(cmp.Or(name, "/")), err
	}}
}

// open returns the node that path leads to under the link rule, and where it is.
func (f *files) open(path host.Path) (*node, posix.Place, error) {
	place, err := f.resolver(true).Follow(path)
	if err == nil {
		err = place.Missing()
	}
	if err != nil {
		return nil, place, err
	}
	found, err := f.find(place.Path)
	if found == nil && err == nil {
		err = posix.ErrSwapped
	}
	return found, place, err
}
