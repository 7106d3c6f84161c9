package docker

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/minion/secret"
)

// CheckNeeds fails for a network or another container that the options name, and that is missing.
func (o *Options) CheckNeeds(ctx context.Context, env *minion.Env) error {
	networks := slices.Sorted(maps.Keys(o.Networks))
	containers := slices.Concat([]string(o.Links), o.VolumesFrom)
	if other, isShared := strings.CutPrefix(o.firstNetwork(), "container:"); isShared {
		containers = append(containers, other)
	} else if o.NetworkMode != nil {
		networks = append(networks, other)
	}
	for _, network := range networks {
		if _, err := Networks().Need(ctx, env, network); err != nil {
			return err
		}
	}
	for _, word := range containers {
		name, _, _ := strings.Cut(word, ":")
		if _, err := Containers().Need(ctx, env, name); err != nil {
			return err
		}
	}
	return nil
}

// Create makes a container with its networks, or else none. It returns the ID.
func (o *Options) Create(ctx context.Context, h host.Host, name Name, image Image, secrets *secret.Set) (string, error) {
	create := o.createByClient
	if holdsSecret(secrets, o.Labels) || holdsSecret(secrets, o.LogOptions) {
		create = o.createPrivately
	}
	id, err := create(ctx, h, name, image)
	if err != nil || o.Networks == nil {
		return id, err
	}
	if err := (Endpoints{o.firstNetwork(): nil}).Rewire(ctx, h, name, o.Networks); err != nil {
		return "", errors.Join(err, name.Discard(context.WithoutCancel(ctx), h))
	}
	return id, nil
}

func (o *Options) createByClient(ctx context.Context, h host.Host, name Name, image Image) (string, error) {
	return tool.Run(ctx, h, o.creation(name, image))
}

func (o *Options) creation(name Name, image Image) host.Command {
	command := client("create", "--name="+string(name))
	add := func(words ...string) { command.Argv = append(command.Argv, words...) }
	add(collect(o, option.given).flags(o)...)
	add(converted(o.askedLabels(), func(label string) string { return "--label=" + label })...)
	if slices.Contains(o.Healthcheck, "cmd=") {
		add("--no-healthcheck")
	} else {
		add(converted(o.Healthcheck, func(word string) string { return "--health-" + word })...)
	}
	// The client's own environment carries only what no line of a file can: a variable such as HOME
	// would mislead it.
	const longestLine = 60_000
	for _, variable := range o.Environment {
		if strings.ContainsAny(variable, "\r\n") || len(variable) > longestLine || !utf8.ValidString(variable) {
			command.Env = append(command.Env, variable)
			add("--env=" + keyOf(variable))
		} else {
			command.Stdin += variable + "\n"
		}
	}
	if command.Stdin != "" {
		add("--env-file=/dev/stdin")
	}
	words := []string(o.Command)
	if o.Entrypoint != nil {
		entrypoint, rest := o.commandLine(image)
		first := min(1, len(entrypoint))
		add("--entrypoint=" + strings.Join(entrypoint[:first], ""))
		words = slices.Concat(entrypoint[first:], rest)
	}
	add(string(o.Image))
	add(words...)
	return command
}

func (o *Options) askedLabels() []string {
	asked := o.asked()
	if len(asked) == 0 {
		return nil
	}
	label, _ := json.Marshal(asked) // it holds only texts
	return []string{askedLabel + "=" + string(label)}
}

// Stop waits for the container's own stop_timeout if timeout is nil.
func (n Name) Stop(ctx context.Context, h host.Host, timeout *int) error {
	if timeout == nil {
		return Do(ctx, h, "stop", string(n))
	}
	return Do(ctx, h, "stop", "-t", strconv.Itoa(*timeout), string(n))
}

// Discard removes a container, which may be running, or be removing itself. Its volumes stay.
func (n Name) Discard(ctx context.Context, h host.Host) error {
	return n.remove(ctx, h, "--volumes=false")
}

func (n Name) remove(ctx context.Context, h host.Host, option string) error {
	err := Do(ctx, h, "rm", "--force", option, string(n))
	if isGone(err) || tool.Said(err, "is already in progress") {
		return nil
	}
	return err
}

// Attach starts a container, and waits for its end. The result has its output and status.
func (n Name) Attach(ctx context.Context, h host.Host) (host.Result, error) {
	command := client("start", "--attach", string(n))
	command.MergeStderr = true
	return h.Run(ctx, command)
}
