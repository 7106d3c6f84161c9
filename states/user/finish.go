package user

import (
	"context"
	"errors"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
	"gosalt/modules/user"
	"gosalt/states/kit/account"
)

// note is what the journal keeps while a user is added, changed or removed.
type note struct {
	Added *host.NewUser `json:"added,omitempty"`
	// NewHome is the home that useradd is to make. One that was there before is not its to fill.
	NewHome host.Path `json:"new_home,omitempty"`
	Before  *ids      `json:"before,omitempty"`
}

type ids struct {
	UID int `json:"uid"`
	GID int `json:"gid"`
}

type change = account.Change[note]

func thing(name string) host.Thing { return host.Thing{Kind: host.UserThing, Name: name} }

func idsOf(current host.User) *ids { return &ids{UID: current.UID, GID: current.GID} }

// finish goes by /etc/passwd, which each tool writes first: a change that shows there is carried through.
func finish(ctx context.Context, h host.Host, name string, begun note) error {
	if err := h.MendUser(ctx, name, begun.Added); err != nil {
		return err
	}
	now, err := h.User(name)
	gone := errors.Is(err, fs.ErrNotExist)
	switch {
	case gone && begun.Before != nil:
		return finishRemoval(ctx, h, name, begun.Before.GID)
	case gone:
		return nil
	case err != nil:
		return err
	case begun.Before != nil:
		return posix.FollowIDs(h, host.User{UID: begun.Before.UID, GID: begun.Before.GID}, now)
	case begun.Added != nil:
		return finishAddition(ctx, h, now, begun)
	}
	return nil
}

func finishAddition(ctx context.Context, h host.Host, now host.User, begun note) error {
	_, err := h.GroupByID(now.GID)
	if errors.Is(err, fs.ErrNotExist) && begun.Added.GID == nil {
		err = h.AddGroup(ctx, host.NewGroup{Name: now.Name, GID: &now.GID})
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if begun.NewHome != posix.HomeOf(now) {
		return nil
	}
	return posix.FillHome(h, now)
}

// finishRemoval keeps the next user of the name from inheriting the groups.
func finishRemoval(ctx context.Context, h host.Host, name string, gid int) error {
	memberships, err := user.Memberships(h, name)
	if err != nil {
		return err
	}
	for _, membership := range memberships {
		if err := h.ChangeGroup(ctx, membership, host.GroupChange{Remove: []string{name}}); err != nil {
			return err
		}
	}
	own, _ := h.Group(name)
	unused := len(own.Members) == 0 && posix.CheckGroupRemoval(h, name) == nil
	if own.GID != gid || !unused || !posix.ReadDefaults(h).OwnGroups() {
		return nil
	}
	return h.RemoveGroup(ctx, name)
}
