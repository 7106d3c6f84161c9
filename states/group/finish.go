package group

import (
	"context"

	"gosalt/internal/host"
	"gosalt/states/kit/account"
)

// note is what the journal keeps while a group is added, changed or removed.
type note struct {
	// OldGID is set if the group is to get another.
	OldGID *int `json:"old_gid,omitempty"`
}

type change = account.Change[note]

func thing(name string) host.Thing { return host.Thing{Kind: host.GroupThing, Name: name} }

// finish also moves the users whose primary group has a new number, which groupmod does last.
func finish(ctx context.Context, h host.Host, name string, begun note) error {
	if err := h.MendGroup(ctx, name); err != nil {
		return err
	}
	now, _ := h.Group(name)
	if now.Name == "" || begun.OldGID == nil || now.GID == *begun.OldGID {
		return nil
	}
	users, err := h.Users()
	if err != nil {
		return err
	}
	for _, user := range users {
		if user.GID != *begun.OldGID {
			continue
		}
		if err := h.ChangeUser(ctx, user.Name, host.UserChange{GID: &now.GID}); err != nil {
			return err
		}
	}
	return nil
}
