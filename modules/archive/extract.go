package archive

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"gosalt/internal/host"
)

// Target says where an archive goes, and who gets it.
type Target struct {
	// Dir must exist, and hold no Misfits and nothing Blocked.
	Dir host.Path
	// Made holds the folders that were made for the archive, also by an extraction that was cut short.
	// Only if "." is among them does a member "./" give Dir its owner and mode.
	Made map[string]bool
	// Owner replaces the archive's own owners, at OwnedPath and below.
	Owner     host.Attrs
	OwnedPath host.Path
	// Origin is the archive's path, if it is a file of the node.
	Origin host.Path
}

// Extract writes the members, each atomically.
func (a *Archive) Extract(ctx context.Context, h host.Host, target Target) error {
	defer a.Close()
	self, _ := h.Self()
	e := extraction{
		Target: target, Options: a.options, host: h, asRoot: self == 0,
		ready: map[string]bool{".": true}, folders: map[string]*Member{}, owners: map[owner]host.Attrs{},
	}
	for _, member := range a.Members {
		if member.Kind == host.Dir {
			e.folders[member.Path] = member
		}
	}
	if root := e.folders["."]; root != nil && target.Made["."] {
		e.unsealed = append(e.unsealed, root)
	}
	for _, member := range a.Members {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := e.put(member); err != nil {
			return fmt.Errorf("cannot extract %s: %w", member.Name, err)
		}
	}
	for _, folder := range slices.Backward(e.unsealed) {
		if err := h.SetAttrs(e.Dir.Join(folder.Path), e.attrs(folder)); err != nil {
			return err
		}
	}
	return nil
}

type extraction struct {
	Target
	Options
	host   host.Host
	asRoot bool
	// ready holds the folders that are known to exist, and folders those that the archive lists.
	ready   map[string]bool
	folders map[string]*Member
	// unsealed are the folders that get their attributes last, since those may forbid writing.
	unsealed []*Member
	owners   map[owner]host.Attrs
}

func (e *extraction) put(member *Member) error {
	if member.Kind == host.Dir {
		return e.makeFolder(member.Path)
	}
	if err := e.makeFolder(path.Dir(member.Path)); err != nil {
		return err
	}
	place := e.Dir.Join(member.Path)
	switch attrs := e.attrs(member); {
	case e.keeps(place, member):
		return nil
	case member.Kind == host.Symlink:
		return e.host.PutSymlink(place, member.target, host.Attrs{UID: attrs.UID, GID: attrs.GID})
	case member.twin != nil && member.twin.Path != "":
		return e.host.PutHardlink(place, e.Dir.Join(member.twin.Path))
	default:
		attrs.CopyOf = e.Origin
		return e.host.PutFile(place, member.Content, attrs)
	}
}

func (e *extraction) keeps(place host.Path, member *Member) bool {
	if !e.KeepsFiles() {
		return false
	}
	info, err := e.host.Lstat(place)
	return err == nil && (e.keepOld || !info.ModTime.Before(member.modTime))
}

func (e *extraction) makeFolder(relative string) error {
	if e.ready[relative] {
		return nil
	}
	if err := e.makeFolder(path.Dir(relative)); err != nil {
		return err
	}
	e.ready[relative] = true
	place, member := e.Dir.Join(relative), e.folders[relative]
	info, err := host.OrAbsent(e.host.Lstat(place))
	switch {
	case err != nil:
		return err
	case info.Kind != host.Dir && info.Kind != host.Absent:
		return fmt.Errorf("%s is not a directory", place)
	case info.Kind == host.Dir && (member == nil || (e.keepDirs || e.keepOld) && !e.Made[relative]):
		return nil
	case member == nil:
		return e.host.PutDir(place, e.attrs(&Member{Entry: Entry{Path: relative}}))
	}
	e.unsealed = append(e.unsealed, member)
	if info.Kind == host.Dir {
		return e.host.SetAttrs(place, host.Attrs{Mode: new(info.Mode | 0o700)})
	}
	// The folder stays ours while it is filled, so that its future owner cannot redirect the writes.
	var attrs host.Attrs
	if mode := e.attrs(member).Mode; mode != nil {
		attrs.Mode = new(*mode&^0o022 | 0o700)
	}
	return e.host.PutDir(place, attrs)
}

func (e *extraction) attrs(member *Member) (attrs host.Attrs) {
	if member.owner != nil && e.asRoot && !e.ownOwner {
		attrs = e.resolve(*member.owner)
	}
	if !e.touch {
		attrs.ModTime = member.modTime
	}
	var dropped host.Mode
	if e.masked {
		dropped = e.host.Umask() | 0o7000
	}
	if e.OwnedPath != "" && e.OwnedPath.Holds(e.Dir.Join(member.Path)) {
		attrs.UID, attrs.GID = cmp.Or(e.Owner.UID, attrs.UID), cmp.Or(e.Owner.GID, attrs.GID)
	}
	// As after chown, a program does not become set-user-ID for an owner that the archive did not name.
	if member.Kind == host.File && !e.namesOwner(member, attrs) {
		dropped |= 0o6000
	}
	if member.mode != nil && !e.DefaultModes {
		attrs.Mode = new(*member.mode &^ dropped)
	}
	return attrs
}

// namesOwner reports whether a member gets the owner that the archive has for it. A zip file has none.
func (e *extraction) namesOwner(member *Member, given host.Attrs) bool {
	if member.owner == nil {
		return false
	}
	named := e.resolve(*member.owner)
	uid, gid := e.host.Self()
	return *named.UID == *cmp.Or(given.UID, &uid) && *named.GID == *cmp.Or(given.GID, &gid)
}

// resolve prefers the accounts that have the archive's names to its numbers, as tar does.
func (e *extraction) resolve(stored owner) host.Attrs {
	attrs, ok := e.owners[stored]
	if ok {
		return attrs
	}
	attrs = host.Attrs{UID: &stored.uid, GID: &stored.gid}
	if stored.user != "" && !e.numeric {
		if user, err := e.host.User(stored.user); err == nil {
			attrs.UID = &user.UID
		}
	}
	if stored.group != "" && !e.numeric {
		if group, err := e.host.Group(stored.group); err == nil {
			attrs.GID = &group.GID
		}
	}
	e.owners[stored] = attrs
	return attrs
}
