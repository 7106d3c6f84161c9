package group

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/group"
	"gosalt/modules/user"
	"gosalt/states"
)

// Present is group.present.
type Present struct {
	Name      string      `salt:"name,required" doc:"The group."`
	GID       user.ID     `salt:"gid" doc:"Its number; the next free one by default."`
	System    bool        `salt:"system" doc:"Take a new group's number from the system's range."`
	Add       group.Names `salt:"addusers" doc:"Users who must be members."`
	Remove    group.Names `salt:"delusers" doc:"Users who must not be members."`
	Members   group.Names `salt:"members" doc:"All the members; others are taken out."`
	NonUnique bool        `salt:"non_unique" doc:"Allow a number that another group has."`
}

func (p Present) Validate() error {
	if p.Members != nil && len(p.Add)+len(p.Remove) > 0 {
		return errors.New("members cannot be used with addusers or delusers")
	}
	for _, name := range p.Add {
		if slices.Contains(p.Remove, name) {
			return fmt.Errorf("%s is in both addusers and delusers", name)
		}
	}
	return nil
}

func (p Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	current, err := env.View().Group(p.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return states.Plan{Preview: states.Report{Comment: "Group " + p.Name + " set to be added"}, Apply: p.create}, nil
	}
	change, pending := p.difference(current)
	if err != nil || pending.Len() == 0 {
		return states.Unchanged("Group %s is present and up to date", p.Name), err
	}
	comment := user.Pending("group", pending)
	return states.Plan{
		Preview: states.Report{Comment: comment},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			if err := h.ChangeGroup(ctx, p.Name, change); err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: comment, Changes: value.NewDict().With("Final", value.Str("All changes applied successfully"))}, nil
		},
	}, nil
}

// difference returns what current lacks, and the same in Salt's words.
func (p Present) difference(current host.Group) (host.GroupChange, *value.Dict) {
	change, pending := host.GroupChange{NonUnique: p.NonUnique}, value.NewDict()
	if gid := p.GID.Number; gid != nil && *gid != current.GID {
		change.GID = gid
		pending.With("gid", value.Int(*gid))
	}
	if p.Members != nil && !slices.Equal(group.Set(p.Members), group.Set(current.Members)) {
		change.Members = new([]string(p.Members))
		pending.With("members", value.Strings(p.Members))
	}
	isMember := func(name string) bool { return slices.Contains(current.Members, name) }
	if change.Add = slices.DeleteFunc(slices.Clone(p.Add), isMember); len(change.Add) > 0 {
		pending.With("addusers", value.Strings(change.Add))
	}
	if change.Remove = slices.DeleteFunc(slices.Clone(p.Remove), func(name string) bool { return !isMember(name) }); len(change.Remove) > 0 {
		pending.With("delusers", value.Strings(change.Remove))
	}
	return change, pending
}

func (p Present) create(ctx context.Context, h host.Host) (states.Report, error) {
	err := h.AddGroup(ctx, host.NewGroup{Name: p.Name, GID: p.GID.Number, System: p.System, NonUnique: p.NonUnique})
	if err != nil {
		return states.Report{}, err
	}
	if members := slices.Concat[[]string](p.Members, p.Add); len(members) > 0 {
		err = h.ChangeGroup(ctx, p.Name, host.GroupChange{Members: &members})
	}
	created, unreadable := h.Group(p.Name)
	return states.Report{Comment: "New group " + p.Name + " created", Changes: group.Info(created)}, errors.Join(err, unreadable)
}
