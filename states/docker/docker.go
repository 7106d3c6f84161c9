// Package docker holds the states that keep Docker's containers, images, networks and volumes.
package docker

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/docker"
	"gosalt/modules/kit/record"
	"gosalt/states"
)

func States() []states.Definition {
	all := []states.Definition{
		states.Define[ContainerAbsent]("docker_container.absent", "Removes a container."),
		states.Define[ContainerRun]("docker_container.run", "Runs a container once, to its end."),
		states.Define[ContainerRunning]("docker_container.running",
			"Keeps a container running, and replaces it when its image or options change."),
		states.Define[ContainerStopped]("docker_container.stopped", "Stops containers."),
		states.Define[ImageAbsent]("docker_image.absent", "Removes images."),
		states.Define[ImagePresent]("docker_image.present", "Pulls, builds or loads an image."),
		states.Define[NetworkAbsent]("docker_network.absent", "Removes a network, after disconnecting its containers."),
		states.Define[NetworkPresent]("docker_network.present",
			"Creates a network, and replaces it when its options change."),
		states.Define[VolumeAbsent]("docker_volume.absent", "Removes a volume, with its data."),
		states.Define[VolumePresent]("docker_volume.present", "Creates a volume."),
	}
	for _, state := range slices.Clone(all) {
		if kind, function, _ := strings.Cut(strings.TrimPrefix(state.Name, "docker_"), "."); function != "run" {
			state.Doc = "The old name of " + state.Name + "."
			state.Name = "dockerng." + strings.TrimPrefix(kind+"_"+function, "container_")
			all = append(all, state)
		}
	}
	return all
}

func seek[T any](ctx context.Context, env *minion.Env, kind record.Kind[T], thing host.Thing) (bool, error) {
	found, err := kind.Find(ctx, env, thing.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return found != nil, err
}

// inOrder stops at the first change that fails.
func inOrder(changes ...docker.Change) docker.Change {
	return func(ctx context.Context, h host.Host) error {
		for _, change := range changes {
			if err := change(ctx, h); err != nil {
				return err
			}
		}
		return nil
	}
}

// obtain returns an image that is there already, or else pulls it.
func obtain(ctx context.Context, env *minion.Env, h host.Host, name docker.Reference) (docker.Image, error) {
	found, err := name.Find(ctx, env.On(h))
	switch {
	case err != nil:
		return docker.Image{}, err
	case found != nil:
		return *found, nil
	}
	return name.Obtain(ctx, env, h, name.Pull)
}
