package overlay

import (
	"errors"
	"io/fs"
	"slices"
	"sync"
	"syscall"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// The rights of a mode's lowest digit.
const (
	search host.Mode = 1 << iota
	write
	read
)

const (
	maxName        = 255
	errNameTooLong = syscall.ENAMETOOLONG
)

// identity judges what the kernel would let gosalt's user do, going by modes.
type identity struct {
	uid, gid int
	groups   func() []int
}

func newIdentity(view host.View) identity {
	uid, gid := view.Self()
	return identity{uid: uid, gid: gid, groups: sync.OnceValue(func() []int {
		account, err := view.UserByID(uid)
		if err != nil {
			return nil
		}
		groups, _ := view.Groups()
		return posix.GroupIDs(account, groups)
	})}
}

func (i identity) inGroup(gid int) bool { return gid == i.gid || slices.Contains(i.groups(), gid) }

func (i identity) owns(info host.Info) bool { return i.uid == 0 || i.uid == info.UID }

func (i identity) may(info host.Info, rights host.Mode) error {
	granted := info.Mode
	switch {
	case i.uid == 0:
		return nil
	case i.uid == info.UID:
		granted >>= 6
	case i.inGroup(info.GID):
		granted >>= 3
	}
	if granted&rights != rights {
		return syscall.EACCES
	}
	return nil
}

// mayReplace judges adding a name to a folder, or taking it from member.
func (i identity) mayReplace(folder, member host.Info) error {
	if err := i.may(folder, write|search); err != nil {
		return err
	}
	if member.Kind != host.Absent && folder.Mode&posix.Sticky != 0 && !i.owns(folder) && !i.owns(member) {
		return syscall.EPERM
	}
	return nil
}

// change returns info with attrs, if the user may give them.
func (i identity) change(info host.Info, attrs host.Attrs) (host.Info, error) {
	want := posix.Changed(info, attrs)
	if i.uid == 0 || want == info {
		return want, nil
	}
	if !i.owns(info) || want.UID != info.UID || want.GID != info.GID && !i.inGroup(want.GID) {
		return info, syscall.EPERM
	}
	return want, nil
}

// cause strips the base's wording from an error, as the overlay adds its own.
func cause(err error) error {
	if worded, ok := errors.AsType[*fs.PathError](err); ok {
		return worded.Err
	}
	return err
}
