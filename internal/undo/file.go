package undo

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"gosalt/internal/host"
)

// maxHashed is the size past which a file is known by its size and time.
const maxHashed = 1 << 20

// Absent is the mark of a path where nothing is.
const Absent = "absent"

// file is a path as it was. Its first line has the attributes. Later ones add what a later change needs kept.
type file struct {
	Path    rawText   `json:"path"`
	Kind    host.Kind `json:"kind,omitempty"`
	Mode    host.Mode `json:"mode,omitempty"`
	UID     int       `json:"uid,omitempty"`
	GID     int       `json:"gid,omitempty"`
	ModTime time.Time `json:"mtime,omitzero"`
	Target  rawText   `json:"target,omitempty"`
	// Inode is set for a file with several names.
	Inode  uint64                `json:"inode,omitempty"`
	Xattrs map[host.Xattr][]byte `json:"xattrs,omitempty"`
	// Touched says that more than attributes has changed. Content is then the mark of what it held.
	Touched bool   `json:"touched,omitempty"`
	Content string `json:"content,omitempty"`
	// Kept says that Size bytes follow the line.
	Kept bool  `json:"kept,omitempty"`
	Size int64 `json:"size,omitempty"`
	// Timed says that its time was set, which otherwise counts as no change.
	Timed bool `json:"timed,omitempty"`
	// Wants are the marks of the contents that the run has meant to put there, for a log without a seal.
	Wants []string `json:"wants,omitempty"`
	// Listed says that a program is at work in it, and that all its members until then are in the log.
	Listed bool `json:"listed,omitempty"`
	// Origin is the path from which the run has moved or copied it here.
	Origin rawText `json:"origin,omitempty"`

	content host.Content
	// effects is the recorder's count when the run last wrote it.
	effects int
}

// anything is the wanted content of a path that a program writes.
const anything = "*"

// rawText keeps the bytes of a name that is not UTF-8, which JSON would replace.
type rawText string

func (t rawText) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(t)) && !strings.HasPrefix(string(t), `"`) {
		return []byte(t), nil
	}
	return strconv.AppendQuote(nil, string(t)), nil
}

func (t *rawText) UnmarshalText(text []byte) error {
	*t = rawText(text)
	if !bytes.HasPrefix(text, []byte(`"`)) {
		return nil
	}
	unquoted, err := strconv.Unquote(string(text))
	*t = rawText(unquoted)
	return err
}

func (f *file) path() host.Path   { return host.Path(f.Path) }
func (f *file) thing() host.Thing { return host.Thing{Kind: host.FileThing, Name: string(f.Path)} }
func (f *file) key() string       { return string(f.Path) }

// merge keeps the first of everything.
func (f *file) merge(later *file) {
	if later.Touched && !f.Touched {
		f.Touched = true
		f.Content = later.Content
		f.Kept = later.Kept
		f.content = later.content
	}
	for name, data := range later.Xattrs {
		if f.Xattrs == nil {
			f.Xattrs = map[host.Xattr][]byte{}
		}
		if _, known := f.Xattrs[name]; !known {
			f.Xattrs[name] = data
		}
	}
	f.Origin = cmp.Or(later.Origin, f.Origin)
	f.Timed = f.Timed || later.Timed
	f.Listed = later.Listed || f.Listed && !later.isBare()
	if len(later.Wants) > 0 {
		f.Wants = append(f.Wants, later.Wants...)
		f.effects = later.effects
	}
}

// lastWant is empty if only attributes have changed.
func (f *file) lastWant() string {
	if len(f.Wants) == 0 {
		return ""
	}
	return f.Wants[len(f.Wants)-1]
}

// hasExactWant holds if the run's last word on it was a removal or a known content.
func (f *file) hasExactWant() bool { return f.lastWant() != "" && f.lastWant() != anything }

// isBare holds for the line that ends a listing.
func (f *file) isBare() bool { return len(f.Wants)+len(f.Xattrs) == 0 && !f.Timed }

func (f *file) was() string {
	info := host.Info{Kind: f.Kind, Mode: f.Mode, UID: f.UID, GID: f.GID, ModTime: f.ModTime}
	return f.mark(info, f.Content, f.Xattrs)
}

// mark has the content before the attributes, of which only those count that the run has touched.
func (f *file) mark(info host.Info, content string, xattrs map[host.Xattr][]byte) string {
	if info.Kind == host.Absent {
		return Absent
	}
	if !f.Touched {
		content = "kind " + strconv.Itoa(int(info.Kind))
	}
	mark := content + "\n" + strconv.FormatUint(uint64(info.Mode), 8) + " " + strconv.Itoa(info.UID) + " " + strconv.Itoa(info.GID)
	if f.Timed {
		mark += " " + strconv.FormatInt(info.ModTime.UnixNano(), 10)
	}
	for _, name := range slices.Sorted(maps.Keys(xattrs)) {
		if len(xattrs[name]) > 0 {
			mark += fmt.Sprintf(" %s=%x", name, xattrs[name])
		}
	}
	return mark
}

func contentOf(mark string) string {
	content, _, _ := strings.Cut(mark, "\n")
	return content
}

func digestOf(data []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(data)) }

// ContentMark returns the mark of what is at a path, without its attributes.
func ContentMark(view host.FileView, path host.Path, info host.Info) (string, error) {
	if info.Kind != host.File || info.Size > maxHashed {
		return unreadMark(info), nil
	}
	data, err := host.ReadFile(view, path)
	return digestOf(data), err
}

func unreadMark(info host.Info) string {
	switch info.Kind {
	case host.Absent:
		return Absent
	case host.Dir:
		return "folder"
	case host.Symlink:
		return "link " + strconv.Quote(info.Target)
	case host.File:
		return fmt.Sprintf("%d bytes of %d", info.Size, info.ModTime.UnixNano())
	}
	return "special"
}

func (f *file) look(_ context.Context, looker *looker) (string, error) {
	info, err := lstat(looker, f.path())
	if err != nil || info.Kind == host.Absent {
		return Absent, err
	}
	var content string
	switch {
	case !f.Touched:
	case f.hasExactWant() && f.lastWant() != Absent && f.effects == looker.effects && !f.Listed:
		content = f.lastWant()
	default:
		content, err = ContentMark(looker, f.path(), info)
	}
	xattrs := map[host.Xattr][]byte{}
	for name := range f.Xattrs {
		xattrs[name], _ = looker.Xattr(f.path(), name) // a link has none
	}
	return f.mark(info, content, xattrs), err
}

// lstat takes a path below a file for one where nothing is.
func lstat(view host.FileView, path host.Path) (host.Info, error) {
	info, err := host.OrAbsent(view.Lstat(path))
	if errors.Is(err, syscall.ENOTDIR) {
		return host.Info{}, nil
	}
	return info, err
}

func (f *file) action() string {
	switch {
	case f.Kind == host.Absent:
		return "removed"
	case f.Touched:
		return "restored"
	}
	return "attributes restored"
}

func (f *file) isLost() bool {
	return f.Touched && (f.Kind == host.File && !f.Kept || f.Kind == host.Special)
}

func (f *file) restore(_ context.Context, r *restorer) error {
	now, err := lstat(r, f.path())
	if err != nil {
		return err
	}
	flags, hasFlags := f.Xattrs[host.InodeFlags]
	if hasFlags && now.Kind != host.Absent {
		// An immutable file takes no other change.
		if err := r.SetXattr(f.path(), now.ID, host.InodeFlags, withoutLocks(flags)); err != nil {
			return err
		}
	}
	if now.Kind == host.Dir && f.Kind != host.Dir {
		if members, err := r.ReadDir(f.path()); err != nil || len(members) > 0 {
			return cmp.Or(err, leftAlone("it holds something else"))
		}
	}
	if now.Kind != host.Absent && (f.Kind == host.Absent || (now.Kind == host.Dir) != (f.Kind == host.Dir)) {
		if err := r.Remove(f.path()); err != nil {
			return err
		}
		now = host.Info{}
	}
	if f.Kind == host.Absent {
		return nil
	}
	if err := f.put(r, now); err != nil {
		return err
	}
	return f.putXattrs(r)
}

// withoutLocks clears the flags for immutable and append only.
func withoutLocks(flags []byte) []byte {
	const locks = 0x10 | 0x20
	cleared := append(slices.Clone(flags), 0, 0, 0, 0)[:4]
	cleared[0] &^= locks
	return cleared
}

func (f *file) put(r *restorer, now host.Info) error {
	attrs := host.Attrs{Mode: &f.Mode, UID: &f.UID, GID: &f.GID}
	if f.Kind == host.Symlink {
		attrs.Mode = nil
	}
	if f.Timed || f.Touched && f.Kind == host.File {
		attrs.ModTime = f.ModTime
	}
	switch {
	case !f.Touched || f.Kind == host.Dir && now.Kind == host.Dir:
		return r.SetAttrs(f.path(), attrs)
	case f.Kind == host.Dir:
		return r.PutDir(f.path(), attrs)
	case f.Kind == host.Symlink:
		return r.PutSymlink(f.path(), string(f.Target), attrs)
	case isKernelFile(f.path()):
		return r.PutFile(f.path(), f.content, host.Attrs{})
	case f.Inode != 0 && r.inodes[f.Inode] != "" && r.PutHardlink(f.path(), r.inodes[f.Inode]) == nil:
		return nil
	}
	r.inodes[f.Inode] = f.path()
	return r.PutFile(f.path(), f.content, attrs)
}

func isKernelFile(path host.Path) bool { return hasAnyPrefix(string(path), "/proc/", "/sys/") }

func (f *file) putXattrs(r *restorer) error {
	if len(f.Xattrs) == 0 {
		return nil
	}
	info, err := r.Lstat(f.path())
	if err != nil {
		return err
	}
	// The flags sort first, and must come last.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(f.Xattrs))) {
		if now, _ := r.Xattr(f.path(), name); bytes.Equal(now, f.Xattrs[name]) {
			continue
		}
		if err := r.SetXattr(f.path(), info.ID, name, f.Xattrs[name]); err != nil {
			return err
		}
	}
	// An ACL sets the mode.
	if info, err := r.Lstat(f.path()); err != nil || info.Mode == f.Mode {
		return err
	}
	return r.SetAttrs(f.path(), host.Attrs{Mode: &f.Mode})
}

// wouldExpose reports whether the old mode lets more people read a file that was written after the run.
func (f *file) wouldExpose(view host.FileView, end time.Time) bool {
	const readable = 0o044
	if f.Touched || f.Kind != host.File {
		return false
	}
	now, _ := lstat(view, f.path()) // its mark has told of a failure
	return f.Mode&^now.Mode&readable != 0 && isWrittenAfter(now, end)
}

// isWrittenAfter needs both times, since a state may set the one and a change of owner sets the other.
func isWrittenAfter(info host.Info, moment time.Time) bool {
	return info.ModTime.After(moment) && info.ChangeTime.After(moment)
}

// newMembers returns lines for what has appeared in a folder that a program has written, each folder before its members.
// If anything there is newer than until, it is no longer that program's work alone.
func (r *run) newMembers(view host.FileView, top *entry, until time.Time) []line {
	dir := host.Path(top.thing().Name)
	if info, _ := lstat(view, dir); info.Kind != host.Dir {
		return nil
	}
	members, _ := host.Tree(view, dir, -1) // what cannot be listed stays
	var made []line
	for _, member := range members {
		if member.ChangeTime.After(until) {
			return nil
		}
		if known := r.byKey[string(member.Path)]; known == nil || known.subject.(*file).hasExactWant() {
			appeared := &file{Path: rawText(member.Path), Touched: true, Wants: []string{anything}}
			made = append(made, line{State: top.state, File: appeared})
		}
	}
	return made
}
