// Package locale holds the states that generate locales and choose the machine's own.
package locale

import (
	"context"

	"gosalt/internal/host"
	"gosalt/modules/locale"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Present]("locale.present", "Generates a locale."),
		states.Define[System]("locale.system", "Sets the machine's locale."),
	}
}

type Present struct {
	Name string `salt:"name,required" doc:"The locale, such as en_US.UTF-8. A blank and a character map may follow."`
}

func (p Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	available, err := locale.IsAvailable(env.View(), p.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if available {
		return states.Unchanged("Locale %s is already present", p.Name), nil
	}
	return step.Plan("Locale "+p.Name+" needs to be generated", "Generated locale "+p.Name, step.Change("locale", p.Name),
		func(ctx context.Context, h host.Host) error { return locale.Generate(ctx, env.Env, h, p.Name) }), nil
}

type System struct {
	Name string `salt:"name,required" doc:"The locale, such as en_US.UTF-8."`
}

func (s System) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	settings, err := locale.ReadSettings(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if settings.Lang() == s.Name {
		return states.Unchanged("System locale %s already set", s.Name), nil
	}
	plan := step.Plan("System locale "+s.Name+" needs to be set", "Set system locale "+s.Name, step.Change("locale", s.Name),
		func(_ context.Context, h host.Host) error { return settings.SetLang(h, s.Name) })
	available, err := locale.IsAvailable(env.View(), s.Name)
	if err != nil {
		return states.Plan{}, err
	}
	if !available {
		plan = step.Warn(plan, "Locale "+s.Name+" has not been generated; locale.present does that.")
	}
	return plan, nil
}
