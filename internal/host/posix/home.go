package posix

import (
	"bytes"
	"cmp"
	"strings"

	"gosalt/internal/host"
)

// HomeOf makes a path even of an empty or relative home.
func HomeOf(user host.User) host.Path { return host.Path("/").Join(user.Home) }

// FillHome makes a home with a copy of the skeleton, as useradd does, or completes one that a killed useradd began.
// What the user has written there since stays.
func FillHome(h host.Host, user host.User) error {
	settings := ReadDefaults(h)
	home := HomeOf(user)
	if err := makeParents(h, home); err != nil {
		return err
	}
	mode := host.Mode(settings.Number("HOME_MODE", 0o777&^settings.Number("UMASK", 0o022)))
	attrs := host.Attrs{Mode: &mode, UID: &user.UID, GID: &user.GID}
	if err := host.MakeDirs(h, home, attrs); err != nil {
		return err
	}
	if err := h.SetAttrs(home, attrs); err != nil {
		return err
	}
	skeleton := host.Path("/").Join(cmp.Or(settings["SKEL"], "/etc/skel"))
	members, _ := host.Tree(h, skeleton, -1) // useradd does without one
	for _, member := range members {
		path := home.Join(strings.TrimPrefix(string(member.Path), string(skeleton)))
		if err := copyMember(h, member, path, user); err != nil {
			return err
		}
	}
	return nil
}

// makeParents also opens up those that useradd, which makes them with mode 0, did not get to.
func makeParents(h host.Host, home host.Path) error {
	attrs := host.Attrs{Mode: new(host.Mode(0o755))}
	for dir := home.Dir(); dir != "/"; dir = dir.Dir() {
		if info, _ := h.Lstat(dir); info.Kind != host.Dir || info.Mode != 0 || info.UID != 0 {
			continue
		}
		if err := h.SetAttrs(dir, attrs); err != nil {
			return err
		}
	}
	return host.MakeDirs(h, home.Dir(), attrs)
}

func copyMember(h host.Host, member host.Member, path host.Path, user host.User) error {
	if parent, _ := h.Lstat(path.Dir()); parent.Kind != host.Dir {
		return nil
	}
	there, err := host.OrAbsent(h.Lstat(path))
	if err != nil || there.Kind != host.Absent && there.Kind != member.Kind {
		return err
	}
	attrs := host.Attrs{Mode: &member.Mode, UID: &user.UID, GID: &user.GID}
	switch {
	case member.Kind == host.File:
		return completeFile(h, member.Path, path, there, attrs)
	case member.Kind == host.Dir && there.Kind == host.Absent:
		return h.PutDir(path, attrs)
	case member.Kind == host.Dir && (there.UID != user.UID || there.Mode == 0o700):
		attrs.Only = there.ID
		return h.SetAttrs(path, attrs)
	case member.Kind == host.Symlink && (there.Kind == host.Absent || there.UID != user.UID):
		return h.PutSymlink(path, member.Target, attrs)
	}
	return nil
}

// completeFile replaces only a copy that was cut short.
func completeFile(h host.Host, source, path host.Path, there host.Info, attrs host.Attrs) error {
	whole, err := host.ReadFile(h, source)
	if err != nil || there.Size > int64(len(whole)) {
		return err
	}
	if there.Kind == host.File {
		part, err := host.ReadFile(h, path)
		if err != nil || !bytes.HasPrefix(whole, part) {
			return err
		}
	}
	return h.PutFile(path, host.Bytes(whole), attrs)
}

// FollowIDs gives what a user owns in the home the new IDs, as usermod does.
func FollowIDs(h host.Host, before, after host.User) error {
	if before.UID == after.UID && before.GID == after.GID {
		return nil
	}
	home := HomeOf(after)
	top, _ := h.Lstat(home)
	if top.Kind != host.Dir || top.UID != before.UID && top.UID != after.UID {
		return nil
	}
	members, err := host.Tree(h, home, -1)
	if err != nil {
		return err
	}
	for _, member := range append(members, host.Member{Path: home, Info: top}) {
		var attrs host.Attrs
		if member.UID == before.UID {
			attrs.UID = &after.UID
		}
		if member.GID == before.GID {
			attrs.GID = &after.GID
		}
		if member.Shared || attrs == (host.Attrs{}) {
			continue
		}
		attrs.Only = member.ID
		if err := h.SetAttrs(member.Path, attrs); err != nil {
			return err
		}
	}
	return nil
}
