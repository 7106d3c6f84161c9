package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/minion/master"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// Choose is Select for a target of any of Salt's kinds. That none matches is no error.
func (f *Fleet) Choose(ctx context.Context, wanted master.Target) ([]string, error) {
	if len(f.project.Names()) > 0 {
		return f.match(ctx, question{kind: wanted.Kind, expression: wanted.Expression(), among: wanted.Among, selects: true})
	}
	if wanted.Named() == nil {
		return nil, errors.New("there is no model or roster with nodes to match; name them, in a target of the type list")
	}
	f.named = slices.Compact(slices.Sorted(slices.Values(wanted.Named())))
	return f.named, nil
}

// takeRoster lays what the pillar says of a node over what the roster does.
func (f *Fleet) takeRoster(planned *plan) error {
	listed := f.project.Roster.Of(planned.name)
	over := func(base, update *value.Dict) *value.Dict {
		merged := value.NewDict()
		value.Update(merged, value.DeepCopy(base), false)
		value.Update(merged, value.DeepCopy(update), false)
		return merged
	}
	planned.SSH = over(listed.SSH, planned.SSH)
	planned.Settings = over(listed.Settings, planned.Settings)
	planned.access.Options = strings.Join(listed.Options, "\n")
	if listed.HasPassword {
		planned.access.Advice = "gosalt sends no passwd or priv_passwd of a roster; give the node a key with ssh-copy-id, or load yours with ssh-add"
	}
	return listed.Fault
}

// environments choose a node's pillar. One that is empty is left to the settings.
type environments struct{ saltenv, pillarenv string }

func environmentsIn(settings *value.Dict) environments {
	// A branch may be named like a number.
	name := func(given value.Value) string {
		if value.IsNone(given) {
			return ""
		}
		return value.Text(given)
	}
	return environments{name(cmp.Or(settings.Field("saltenv"), settings.Field("environment"))), name(settings.Field("pillarenv"))}
}

// chooseEnvironments gives the controller's side of a node those of the request, or else those of the roster.
func (f *Fleet) chooseEnvironments(settings *config.Config, asked environments) {
	own := f.project.Roster.Of(settings.ID).Settings
	listed := environmentsIn(own)
	settings.Saltenv = cmp.Or(asked.saltenv, listed.saltenv, settings.Saltenv)
	settings.Pillarenv = cmp.Or(asked.pillarenv, listed.pillarenv, settings.Pillarenv)
	settings.PillarenvFromSaltenv = settings.PillarenvFromSaltenv || value.Truth(own.Field("pillarenv_from_saltenv"))
}
