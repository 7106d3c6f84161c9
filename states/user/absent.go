package user

import (
	"context"
	"errors"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/group"
	"gosalt/states"
	"gosalt/states/kit/account"
	"gosalt/states/kit/step"
)

type Absent struct {
	Name  string `salt:"name,required" doc:"The user."`
	Purge bool   `salt:"purge" doc:"Remove the home directory and mail too."`
	Force bool   `salt:"force" doc:"Go ahead although the user is logged in. With purge, also remove a home directory that another user shares or owns."`
	group.Libuser
}

func (a Absent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return account.Resume(env, thing(a.Name), finish, a.plan)
}

func (a Absent) plan(env *states.Env) (states.Plan, error) {
	current, err := a.User(env.View(), a.Name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, group.ErrForeign) {
		return states.Unchanged("User %s is not present", a.Name), nil
	}
	if err != nil {
		return states.Plan{}, err
	}
	preview := states.Report{Comment: "User " + a.Name + " set for removal", Changes: step.Change(a.Name, "removed")}
	if a.Purge {
		preview.Comment += ", with the mail and the home " + current.Home
	}
	return change{Thing: thing(a.Name), Note: note{Before: idsOf(current)}, Preview: preview, Apply: a.remove}.Plan(env)
}

func (a Absent) remove(ctx context.Context, h host.Host) (states.Report, error) {
	_, noGroupBefore := h.Group(a.Name)
	err := h.RemoveUser(ctx, a.Name, host.UserRemoval{Home: a.Purge, Force: a.Force})
	// userdel can fail on the home folder after it has removed the user.
	if _, gone := h.User(a.Name); err != nil && gone == nil {
		return states.Report{}, err
	}
	changes := value.NewDict()
	if _, noGroup := h.Group(a.Name); noGroupBefore == nil && noGroup != nil {
		changes.With(a.Name+" group", value.Str("removed"))
	}
	return states.Report{Comment: "Removed user " + a.Name, Changes: changes.With(a.Name, value.Str("removed"))}, err
}

func (Absent) Prunes(_ context.Context, _ *minion.Env, left host.Thing, _ []host.Thing) (*value.Dict, error) {
	return states.Naming(host.UserThing, left), nil
}
