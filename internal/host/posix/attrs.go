package posix

import "gosalt/internal/host"

// The special bits of a mode.
const (
	SetUID host.Mode = 0o4000
	SetGID host.Mode = 0o2000
	Sticky host.Mode = 0o1000
)

// Changed returns info with attrs applied. As with chown, a program that changes hands stops running
// as its owner or group, unless the mode says so again.
func Changed(info host.Info, attrs host.Attrs) host.Info {
	before := info
	if attrs.UID != nil {
		info.UID = *attrs.UID
	}
	if attrs.GID != nil {
		info.GID = *attrs.GID
	}
	if info.Kind != host.Dir && !SameOwner(before, info) {
		info.Mode &^= SetUID | SetGID
	}
	if attrs.Mode != nil && info.Kind != host.Symlink {
		info.Mode = *attrs.Mode
	}
	if !attrs.ModTime.IsZero() {
		info.ModTime, info.AccessTime = attrs.ModTime, attrs.ModTime
	}
	return info
}

// SameOwner compares user and group.
func SameOwner(a, b host.Info) bool { return a.UID == b.UID && a.GID == b.GID }

// Inheriting returns the attributes of a file that replaces old.
func Inheriting(old host.Info, attrs host.Attrs) host.Attrs {
	if old.Kind == host.File {
		kept := Changed(old, attrs)
		attrs.Mode, attrs.UID, attrs.GID = &kept.Mode, &kept.UID, &kept.GID
	}
	return attrs
}

// Masked returns the mode of a new file or folder under umask, given the one that the system chose.
func Masked(made host.Info, umask host.Mode) host.Mode {
	if made.Kind == host.Dir {
		return 0o777&^umask | made.Mode&SetGID
	}
	return 0o666 &^ umask
}
