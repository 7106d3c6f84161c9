package system

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type kernelQuery func(context.Context, *minion.Env, Kernels) (value.Value, error)

type kernelCall struct{ tell kernelQuery }

func (c kernelCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	kernels, err := ReadKernels(ctx, h)
	if err != nil {
		return nil, err
	}
	return c.tell(ctx, env, kernels)
}

func orNone(release string) value.Value {
	if release == "" {
		return value.None
	}
	return value.Str(release)
}

func active(_ context.Context, _ *minion.Env, k Kernels) (value.Value, error) {
	return value.Str(k.Active), nil
}

func installed(_ context.Context, _ *minion.Env, k Kernels) (value.Value, error) {
	return value.Strings(k.Installed), nil
}

func latestInstalled(_ context.Context, _ *minion.Env, k Kernels) (value.Value, error) {
	return orNone(k.Latest()), nil
}

func needsReboot(_ context.Context, _ *minion.Env, k Kernels) (value.Value, error) {
	return value.Bool(k.NeedsReboot()), nil
}

func latestAvailable(ctx context.Context, env *minion.Env, k Kernels) (value.Value, error) {
	release, err := k.Available(ctx, env)
	if err != nil {
		return nil, err
	}
	return orNone(release), nil
}

func upgradeAvailable(ctx context.Context, env *minion.Env, k Kernels) (value.Value, error) {
	release, err := k.Available(ctx, env)
	if err != nil {
		return nil, err
	}
	return value.Bool(release != k.Latest()), nil
}

type upgradeCall struct {
	Restart bool `salt:"reboot" doc:"Restart the machine, if it does not run the newest kernel."`
	Reboot
}

func (c upgradeCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	before, err := ReadKernels(ctx, h)
	if err != nil {
		return nil, err
	}
	release, err := before.Available(ctx, env)
	if err != nil {
		return nil, err
	}
	changes, err := before.Upgrade(ctx, env, h, release)
	if err != nil {
		return nil, err
	}
	after, err := ReadKernels(ctx, h)
	if err != nil {
		return nil, err
	}
	if c.Restart && after.NeedsReboot() {
		if _, err := c.Reboot.Call(ctx, env, h); err != nil {
			return nil, err
		}
	}
	return value.NewDict().With("upgrades", changes).With("active", value.Str(after.Active)).
		With("latest_installed", orNone(after.Latest())).With("reboot_requested", value.Bool(c.Restart)).
		With("reboot_required", value.Bool(after.NeedsReboot())), nil
}

type removeCall struct {
	Release string `salt:"release,required" doc:"The kernel, as kernelpkg.list_installed names it."`
}

func (c removeCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	kernels, err := ReadKernels(ctx, h)
	switch {
	case err != nil:
		return nil, err
	case c.Release == kernels.Active:
		return nil, fmt.Errorf("the kernel %s is running, so it cannot be removed", c.Release)
	case !slices.Contains(kernels.Installed, c.Release):
		others := strings.Join(kernels.Installed, ", ")
		return nil, fmt.Errorf("the kernel %s is not installed, only: %s", c.Release, others)
	}
	return kernels.remove(ctx, h, []string{c.Release})
}

type cleanupCall struct {
	KeepLatest bool `salt:"keep_latest" default:"true" doc:"Set to false to keep only the running kernel."`
}

func (c cleanupCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	kernels, err := ReadKernels(ctx, h)
	if err != nil {
		return nil, err
	}
	// If the running kernel's package is gone, the newest is all that the machine can boot.
	keepLatest := c.KeepLatest || !slices.Contains(kernels.Installed, kernels.Active)
	spare := slices.DeleteFunc(slices.Clone(kernels.Installed), func(release string) bool {
		return release == kernels.Active || keepLatest && release == kernels.Latest()
	})
	return kernels.remove(ctx, h, spare)
}
