package docker

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/secret"
	"gosalt/modules/docker"
	"gosalt/states"
	"gosalt/states/kit/goal"
)

type VolumePresent struct {
	Name docker.Name `salt:"name,required" doc:"The volume."`
	docker.VolumeOptions
	Force bool `salt:"force" doc:"Replace a volume of another driver, which loses its data."`

	secrets *secret.Set
}

func (p VolumePresent) Goal() states.Goal {
	return goal.Present[docker.Volume]{Kind: docker.Volumes(), Name: string(p.Name), Want: p.want, Put: p.put}
}

func (p VolumePresent) want(ctx context.Context, env *minion.Env, old *docker.Volume) (docker.Volume, error) {
	wanted := docker.Volume{Driver: cmp.Or(p.Driver, "local")}
	switch {
	case old == nil:
		return wanted, nil
	case p.Driver == "" || p.Driver == strings.TrimSuffix(old.Driver, ":latest") || p.Driver == old.Driver:
		return *old, nil
	case !p.Force:
		const message = "the volume %s has the driver %s; set force to replace it, and lose its data"
		return wanted, fmt.Errorf(message, p.Name, old.Driver)
	}
	if err := docker.CheckVolumeDriver(ctx, env.View(), p.Driver); err != nil {
		return wanted, err
	}
	return wanted, checkUnmounted(ctx, env, p.Name)
}

func (p VolumePresent) put(ctx context.Context, h host.Host, old *docker.Volume, _ docker.Volume) error {
	if old != nil {
		if err := docker.Do(ctx, h, "volume", "rm", string(p.Name)); err != nil {
			return err
		}
	}
	return p.Create(ctx, h, p.Name, p.secrets)
}

func (p VolumePresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	p.secrets = env.Keyring.Secrets
	return p.Goal().Plan(ctx, env)
}

type VolumeAbsent struct {
	Name docker.Name `salt:"name,required" doc:"The volume."`

	_ args.Inert `salt:"driver"`
}

func (a VolumeAbsent) Goal() states.Goal {
	remove := docker.Doing("volume", "rm", string(a.Name))
	return goal.Absent[docker.Volume]{Kind: docker.Volumes(), Name: string(a.Name), Delete: remove}
}

func (a VolumeAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if err := checkUnmounted(ctx, env.Env, a.Name); err != nil {
		return states.Plan{}, err
	}
	return a.Goal().Plan(ctx, env)
}

func checkUnmounted(ctx context.Context, env *minion.Env, volume docker.Name) error {
	users, err := docker.ContainersThat(ctx, env, func(c docker.Container) bool { return c.Mounts(volume) })
	if err == nil && users != nil {
		err = fmt.Errorf("the container %s has the volume %s; remove it first", users[0], volume)
	}
	return err
}
