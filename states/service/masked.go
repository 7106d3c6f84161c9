package service

import (
	"context"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/service"
	"gosalt/states"
)

type Masked struct{ service.Masked }

func (m Masked) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return planMask(env.View(), m.Masked, host.Mask), nil
}

type Unmasked struct{ service.Masked }

func (u Unmasked) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	return planMask(env.View(), u.Masked, host.Unmask), nil
}

func planMask(files host.FileView, mask service.Masked, action host.UnitAction) states.Plan {
	wanted := action == host.Mask
	kind := ""
	if mask.Runtime {
		kind = "runtime "
	}
	say := func(verb string) string { return fmt.Sprintf("Service %s %s %s%sed", mask.Name, verb, kind, action) }
	if service.IsMasked(files, mask.Unit(), mask.Runtime) == wanted {
		return states.Unchanged("%s", say("is already"))
	}
	changes := value.NewDict().With(kind+"masked", modules.OldAndNew(value.Bool(!wanted), value.Bool(wanted)))
	return states.Plan{
		Preview: states.Report{Comment: say("would be"), Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			if err := h.ControlUnit(ctx, mask.Unit(), action, host.UnitOptions{Runtime: mask.Runtime}); err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: say("was"), Changes: changes}, nil
		},
	}
}
