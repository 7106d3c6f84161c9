package group

import (
	"context"
	"errors"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
)

// Absent is group.absent.
type Absent struct {
	Name string `salt:"name,required" doc:"The group."`
}

func (a Absent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	_, err := env.View().Group(a.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return states.Unchanged("Group not present"), nil
	}
	return states.Plan{
		Preview: states.Report{Comment: "Group " + a.Name + " is set for removal"},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			if err := h.RemoveGroup(ctx, a.Name); err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: "Removed group " + a.Name, Changes: value.NewDict().With(a.Name, value.Str(""))}, nil
		},
	}, err
}
