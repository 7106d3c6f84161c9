package sysctl

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/file"
	"gosalt/modules/kit/sysconf"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[getCall]("sysctl.get", "Returns the value of a kernel parameter."),
		modules.Define[showCall]("sysctl.show", "Returns all kernel parameters, or those that a file sets."),
		modules.Define[assignCall]("sysctl.assign", "Sets a kernel parameter until the next boot."),
		modules.Define[persistCall]("sysctl.persist", "Sets a kernel parameter, now and for later boots."),
		modules.Define[defaultConfigCall]("sysctl.default_config", "Returns the file that keeps parameters unless another is named."),
	}
}

type getCall struct {
	Name string `salt:"name,required" doc:"The parameter."`
}

func (g getCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	text, err := get(h, g.Name)
	return value.Str(text), err
}

type showCall struct {
	Config host.Path `salt:"config_file" doc:"Read this file in place of the kernel."`
}

func (s showCall) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	shown := value.NewDict()
	if s.Config == "" {
		return shown, file.Walk(h, root, func(member file.Member) error {
			// Like sysctl -a, leave out folders and what cannot be read.
			name := swapSeparators(member.Relative)
			if text, err := get(h, name); err == nil {
				shown.With(name, value.Str(text))
			}
			return nil
		})
	}
	table, err := sysconf.Read(env.On(h), s.Config, parseSetting)
	if err != nil {
		return nil, err
	}
	for _, setting := range table.Select(func(s *Setting) bool { return s.Name != "" }) {
		shown.With(setting.Name, value.Str(setting.Value))
	}
	return shown, nil
}

type assignCall struct{ Setting }

func (a assignCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.NewDict().With(a.Name, value.Str(a.Value)), a.assign(ctx, h)
}

type persistCall struct{ Persistent }

func (p persistCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	apply, err := p.Plan(env.On(h))
	if apply == nil {
		return value.Str("Already set"), err
	}
	return value.Str("Updated"), apply(ctx, h)
}

type defaultConfigCall struct{}

func (defaultConfigCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Str(defaultConfig(h)), nil
}
