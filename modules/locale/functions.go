package locale

import (
	"context"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[listAvail]("locale.list_avail", "Lists the locales that have been generated."),
		modules.Define[avail]("locale.avail", "Tells whether a locale has been generated."),
		modules.Define[genLocale]("locale.gen_locale", "Generates a locale."),
		modules.Define[getLocale]("locale.get_locale", "Returns the machine's locale."),
		modules.Define[setLocale]("locale.set_locale", "Sets the machine's locale."),
	}
}

type listAvail struct{}

func (listAvail) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	names, err := list(h)
	return value.Strings(names), err
}

type named struct {
	Locale string `salt:"locale,required" doc:"The locale, such as en_US.UTF-8."`
}

type avail struct{ named }

func (a avail) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	available, err := IsAvailable(h, a.Locale)
	return value.Bool(available), err
}

type genLocale struct {
	named
	_ args.Unsupported `salt:"verbose"`
}

func (g genLocale) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(true), Generate(ctx, env, h, g.Locale)
}

type getLocale struct{}

func (getLocale) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	settings, err := ReadSettings(env.On(h))
	if err != nil {
		return nil, err
	}
	return value.Str(settings.Lang()), nil
}

type setLocale struct{ named }

func (s setLocale) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	settings, err := ReadSettings(env.On(h))
	if err != nil {
		return nil, err
	}
	return value.Bool(true), settings.SetLang(h, s.Locale)
}
