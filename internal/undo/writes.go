package undo

import (
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
)

// change says what a write needs kept of a path.
type change struct {
	// want is the mark of the content to come, and "" where only attributes change.
	want   string
	xattrs []host.Xattr
	timed  bool
	listed bool
	// inListing marks a member of a folder that is listed.
	inListing bool
	origin    host.Path
}

const capabilities host.Xattr = "security.capability"

// carried are the attributes that go with a path. A host cannot list others.
func carried() []host.Xattr {
	return []host.Xattr{host.AccessACL, host.DefaultACL, host.SELinuxLabel, capabilities}
}

// keepPath reports whether it has kept a content, which must be on the disk before the write.
func (r *Recording) keepPath(path host.Path, coming change) bool {
	info, err := lstat(r.Host, path)
	if err != nil {
		return false // the write fails likewise
	}
	return r.keepInfo(path, info, coming)
}

func (r *Recording) keepInfo(path host.Path, info host.Info, coming change) bool {
	recorder := r.recorder
	if recorder.options.Cache.Holds(path) || !recorder.isReal() && (info.Kind != host.File || coming.want == "") {
		return false
	}
	if guardsAccess(path) {
		r.risk()
	}
	if !r.knows(&file{Path: rawText(path)}) && r.isListed(path) {
		info = host.Info{} // a program of this state has made it
	}
	recorder.mutex.Lock()
	defer recorder.mutex.Unlock()
	next := &file{Path: rawText(path), Timed: coming.timed, Listed: coming.listed, effects: recorder.effects}
	next.Origin = recorder.run.originOf(coming.origin)
	first := next
	if known := recorder.run.byKey[next.key()]; known != nil {
		first = known.subject.(*file)
		if first.covers(coming) {
			return false
		}
	} else {
		next.describe(info)
	}
	// The kernel clears them with any write or change of owner.
	if info.Kind == host.File && info.Mode&0o111 != 0 {
		coming.xattrs = append(slices.Clone(coming.xattrs), capabilities)
	}
	for _, name := range coming.xattrs {
		if _, known := first.Xattrs[name]; !known && (first.Kind != host.Absent || name == host.InodeFlags) {
			data, _ := r.Xattr(path, name) // a link has none
			next.merge(&file{Xattrs: map[host.Xattr][]byte{name: data}})
		}
	}
	var content host.Content
	if coming.want != "" {
		next.Wants = []string{coming.want}
		if !first.Touched {
			content = r.contentFor(next, info)
		}
	}
	recorder.write(r.state, line{File: next}, content)
	return content != nil
}

// covers spares a folder that the programs of many states write a line for each of its members each time.
func (f *file) covers(coming change) bool {
	return coming.inListing && f.lastWant() == anything
}

func (f *file) describe(info host.Info) {
	f.Kind = info.Kind
	f.Mode = info.Mode
	f.UID = info.UID
	f.GID = info.GID
	f.ModTime = info.ModTime
	f.Target = rawText(info.Target)
	if info.Kind == host.File && info.Links > 1 {
		f.Inode = info.ID.Inode
	}
}

// contentFor returns nil for what has none, or is too large. The caller holds the mutex.
func (r *Recording) contentFor(next *file, info host.Info) host.Content {
	next.Touched = true
	next.Content = unreadMark(info)
	if info.Kind != host.File {
		return nil
	}
	if !r.recorder.fits(info.Size) {
		r.warnOfSize(next.path())
		return nil
	}
	if !r.recorder.isReal() {
		return nil
	}
	content, err := r.Content(next.path())
	if err == nil && info.Size <= maxHashed {
		var data []byte
		data, err = host.ReadAll(content)
		content = host.Bytes(data)
		next.Content = digestOf(data)
	}
	if err != nil {
		return nil
	}
	next.Kept = true
	next.Size = content.Size()
	return content
}

// warnOfSize names a state's first few: once the room is used up, every file is too large.
func (r *Recording) warnOfSize(path host.Path) {
	const mostNamed = 10
	warning := fmt.Sprintf("%s is too large to keep, so gosalt undo cannot bring it back", path)
	if len(r.warnings) < mostNamed && !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}

// tree is a path with all below it.
type tree struct {
	path host.Path
	host.Info
	members []host.Member
	// size is that of the contents which are not kept yet.
	size int64
	// isEndless marks one that cannot be listed, or has too many members.
	isEndless bool
}

func (r *Recording) survey(path host.Path) tree {
	info, err := lstat(r.Host, path)
	found := tree{path: path, Info: info}
	if info.Kind == host.Dir {
		found.members, err = host.Tree(r.Host, path, -1)
	}
	found.isEndless = err != nil || len(found.members) > maxMembers
	if r.isListed(path) {
		return found
	}
	r.recorder.mutex.Lock()
	defer r.recorder.mutex.Unlock()
	for _, member := range slices.Concat(found.members, []host.Member{{Path: path, Info: info}}) {
		known := r.recorder.run.byKey[string(member.Path)]
		if member.Kind == host.File && (known == nil || !known.subject.(*file).Touched) {
			found.size += member.Size
		}
	}
	return found
}

func (r *Recording) room() int64 {
	r.recorder.mutex.Lock()
	defer r.recorder.mutex.Unlock()
	return r.recorder.room
}

func (r *Recording) loseTree(path host.Path) {
	r.warnOfSize(path)
	r.lose("%s, which was too large to keep", path)
}

// keepTree returns the members that it has kept.
func (r *Recording) keepTree(path host.Path, coming change) []host.Member {
	found := r.survey(path)
	switch {
	case found.Kind == host.Absent && (found.isEndless || coming.want == Absent), r.recorder.options.Cache.Holds(path):
	case found.Kind == host.Dir && (found.isEndless || found.size > r.room()):
		r.loseTree(path)
		r.write(line{Gone: rawText(path)})
	default:
		r.keepSurveyed(found, coming)
		if found.Kind != host.Absent {
			r.recorder.sync()
		}
		return found.members
	}
	return nil
}

// keepSurveyed keeps a folder's members before it, so that undo makes the folder first.
func (r *Recording) keepSurveyed(found tree, coming change) {
	below := change{want: coming.want, xattrs: coming.xattrs, inListing: coming.listed}
	for _, member := range slices.Backward(found.members) {
		r.keepInfo(member.Path, member.Info, below)
	}
	r.keepInfo(found.path, found.Info, coming)
}

func (r *Recording) PutFile(path host.Path, content host.Content, attrs host.Attrs) error {
	coming := change{want: anything, origin: attrs.CopyOf}
	if small, isSmall := content.(host.Bytes); isSmall && len(small) <= maxHashed && r.recorder.isReal() && !isKernelFile(path) {
		coming.want = digestOf(small)
	}
	if r.keepPath(path, coming) {
		// The two syncs share one wait for the disk.
		attrs.After = r.recorder.syncAside()
		defer attrs.After.Wait()
	}
	return r.failing(path, r.Host.PutFile(path, content, attrs))
}

// failing keeps Seal from taking a write for done.
func (r *Recording) failing(path host.Path, err error) error {
	if err == nil {
		return nil
	}
	r.recorder.mutex.Lock()
	defer r.recorder.mutex.Unlock()
	if known := r.recorder.run.byKey[string(path)]; known != nil {
		known.subject.(*file).effects = -1
	}
	return err
}

func (r *Recording) PutDir(path host.Path, attrs host.Attrs) error {
	if info, err := lstat(r.Host, path); err == nil && info.Kind == host.Absent {
		r.keepInfo(path, info, change{want: unreadMark(host.Info{Kind: host.Dir})})
	}
	return r.failing(path, r.Host.PutDir(path, attrs))
}

func (r *Recording) PutSymlink(link host.Path, target string, attrs host.Attrs) error {
	if r.keepPath(link, change{want: unreadMark(host.Info{Kind: host.Symlink, Target: target}), xattrs: carried()}) {
		r.recorder.sync()
	}
	return r.failing(link, r.Host.PutSymlink(link, target, attrs))
}

func (r *Recording) PutHardlink(link, existing host.Path) error {
	if r.keepPath(link, change{want: anything, xattrs: carried(), origin: existing}) {
		r.recorder.sync()
	}
	return r.Host.PutHardlink(link, existing)
}

func (r *Recording) SetAttrs(path host.Path, attrs host.Attrs) error {
	if info, err := lstat(r.Host, path); err == nil {
		// A folder's time moves with each member, so it counts only where it is all that is set.
		isTimed := !attrs.ModTime.IsZero() && (info.Kind != host.Dir || attrs == host.Attrs{ModTime: attrs.ModTime})
		r.keepInfo(path, info, change{timed: isTimed})
	}
	return r.Host.SetAttrs(path, attrs)
}

func (r *Recording) SetXattr(path host.Path, id host.FileID, name host.Xattr, data []byte) error {
	r.keepPath(path, change{xattrs: []host.Xattr{name}})
	return r.Host.SetXattr(path, id, name, data)
}

func (r *Recording) Remove(path host.Path) error {
	r.keepTree(path, change{want: Absent, xattrs: carried()})
	return r.Host.Remove(path)
}

func (r *Recording) Rename(from, to host.Path) error {
	members := r.keepTree(from, change{want: Absent, xattrs: carried()})
	if r.recorder.options.Cache.Holds(from) {
		members, _ = host.Tree(r.Host, from, -1) // a file has none
	}
	r.keepTree(to, change{want: anything, xattrs: carried(), origin: from})
	for _, member := range members {
		r.keepPath(to.Join(strings.TrimPrefix(string(member.Path), string(from))), change{want: anything, origin: member.Path})
	}
	return r.Host.Rename(from, to)
}
