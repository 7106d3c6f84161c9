// Package kernelpkg keeps the newest kernel installed, and running.
package kernelpkg

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/system"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[LatestActive]("kernelpkg.latest_active", "Restarts the machine if a newer kernel is installed."),
		states.Define[LatestInstalled]("kernelpkg.latest_installed", "Installs the newest kernel."),
		states.Define[LatestWait]("kernelpkg.latest_wait", "Is kernelpkg.latest_active when a watched state changes."),
	}
}

type LatestInstalled struct {
	Name string `salt:"name" doc:"Not used."`
}

func (LatestInstalled) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	kernels, err := system.ReadKernels(ctx, env.View())
	if err != nil {
		return states.Plan{}, err
	}
	release, err := kernels.Available(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	if release == kernels.Latest() {
		return states.Unchanged("The latest kernel package is already installed: %s", release), nil
	}
	preview := states.Report{
		Comment: "The latest kernel package will be installed: " + release,
		Changes: change(kernels.Latest(), release),
	}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		changes, err := kernels.Upgrade(ctx, env.Env, h, release)
		if err != nil {
			return states.Report{Changes: changes}, err
		}
		const done = "The latest kernel package has been installed, but not activated."
		return states.Report{Comment: done, Changes: changes}, nil
	}}, nil
}

func change(old, release string) *value.Dict {
	return value.NewDict().With("kernel", modules.OldAndNew(value.Str(old), value.Str(release)))
}

type LatestActive struct {
	Name string `salt:"name" doc:"Not used."`
	system.Reboot
}

func (l LatestActive) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	kernels, err := system.ReadKernels(ctx, env.View())
	if err != nil {
		return states.Plan{}, err
	}
	if !kernels.NeedsReboot() {
		return states.Unchanged("The latest installed kernel package is active: %s", kernels.Active), nil
	}
	comment := "The system will be booted to activate kernel: " + kernels.Latest()
	reboot := func(ctx context.Context, h host.Host) error {
		_, err := l.Call(ctx, env.Env, host.Foreseeing(h)) // no later state sees an effect of it
		return err
	}
	return step.Plan(comment, comment, change(kernels.Active, kernels.Latest()), reboot), nil
}

func (l LatestActive) React(ctx context.Context, env *states.Env) (states.Plan, error) {
	return l.Plan(ctx, env)
}

type LatestWait struct{ LatestActive }

func (LatestWait) Plan(context.Context, *states.Env) (states.Plan, error) { return states.Plan{}, nil }
