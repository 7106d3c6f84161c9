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
	"gosalt/states/kit/account"
	"gosalt/states/kit/step"
)

type Present struct {
	Name      string      `salt:"name,required" doc:"The group."`
	GID       user.ID     `salt:"gid" doc:"Its number; the next free one by default."`
	System    bool        `salt:"system" doc:"Take a new group's number from the system's range."`
	Add       group.Names `salt:"addusers" doc:"Users who must be members."`
	Remove    group.Names `salt:"delusers" doc:"Users who must not be members."`
	Members   group.Names `salt:"members" doc:"All the members; others are taken out."`
	NonUnique bool        `salt:"non_unique" doc:"Allow a number that another group has."`
	group.Libuser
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
	return account.Resume(env, thing(p.Name), finish, p.plan)
}

func (p Present) plan(env *states.Env) (states.Plan, error) {
	current, err := p.Group(env.View(), p.Name)
	if errors.Is(err, fs.ErrNotExist) {
		preview := states.Report{Comment: "Group " + p.Name + " set to be added", Changes: step.Change("name", p.Name)}
		return change{Thing: thing(p.Name), Preview: preview, Apply: p.create}.Plan(env)
	}
	if err != nil {
		return states.Plan{}, err
	}
	wanted, pending := p.difference(current)
	if pending.Len() == 0 {
		return states.Unchanged("Group %s is present and up to date", p.Name), nil
	}
	var begun note
	if wanted.GID != nil {
		begun.OldGID = &current.GID
	}
	comment := account.Pending("group", pending)
	changes := pending.With("Final", value.Str("All changes applied successfully"))
	modify := func(ctx context.Context, h host.Host) error { return h.ChangeGroup(ctx, p.Name, wanted) }
	plan := step.Plan(comment, comment, changes, modify)
	return change{Thing: thing(p.Name), Note: begun, Preview: plan.Preview, Apply: plan.Apply}.Plan(env)
}

// difference returns what current lacks, and the same in Salt's words.
func (p Present) difference(current host.Group) (host.GroupChange, *value.Dict) {
	wanted := host.GroupChange{NonUnique: p.NonUnique}
	pending := value.NewDict()
	if gid := p.GID.Number; gid != nil && *gid != current.GID {
		wanted.GID = gid
		pending.With("gid", value.Int(*gid))
	}
	wanted.Add = group.Without(p.Add, current.Members)
	wanted.Remove = group.Without(p.Remove, group.Without(p.Remove, current.Members))
	leaving := wanted.Remove
	if p.Members != nil && !slices.Equal(group.Set(p.Members), group.Set(current.Members)) {
		wanted.Members = new([]string(p.Members))
		leaving = group.Without(current.Members, p.Members)
		pending.With("members", value.Strings(p.Members))
	}
	if len(wanted.Add) > 0 {
		pending.With("addusers", value.Strings(wanted.Add))
	}
	if len(leaving) > 0 {
		pending.With("delusers", value.Strings(leaving))
	}
	return wanted, pending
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

func (p Present) Owns() []host.Thing { return []host.Thing{thing(p.Name)} }
