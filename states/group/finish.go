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

func finish(ctx context.Context, h host.Host, name string, begun note) error {
	return h.MendGroup(ctx, name, begun.OldGID)
}
