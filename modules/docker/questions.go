package docker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func questions() []modules.Definition {
	inspecting := func(name, kind string) modules.Definition {
		return modules.Definition{
			Name: name, Doc: "Returns what docker inspect tells of one.",
			New: func() modules.Function { return &inspectCall{kind: kind} },
		}
	}
	return []modules.Definition{
		modules.Define[existsCall]("docker.exists", "Tells whether there is such a container."),
		modules.Define[infoCall]("docker.info", "Returns what docker info tells."),
		inspecting("docker.inspect", ""),
		inspecting("docker.inspect_container", "container"),
		inspecting("docker.inspect_image", "image"),
		inspecting("docker.inspect_network", "network"),
		inspecting("docker.inspect_volume", "volume"),
		modules.Define[listContainersCall]("docker.list_containers", "Names the containers that run."),
		modules.Define[listTagsCall]("docker.list_tags", "Lists the tags of all images."),
		modules.Define[networksCall]("docker.networks", "Describes the networks."),
		modules.Define[stateCall]("docker.state", "Tells whether a container is running, paused or stopped."),
		modules.Define[versionCall]("docker.version", "Returns the daemon's versions."),
	}
}

// askData has an empty answer on a simulated node.
func askData(ctx context.Context, view host.View, words ...string) (value.Value, error) {
	said, err := ask(ctx, view, words...)
	if errors.Is(err, tool.ErrGuessed) {
		return value.NewDict(), nil
	}
	if err != nil {
		return nil, err
	}
	return decode(said)
}

type container struct {
	Name Name `salt:"name,required" doc:"The container."`
}

type existsCall struct{ container }

func (c existsCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	found, err := Containers().Find(ctx, env, string(c.Name))
	if err != nil {
		return nil, err
	}
	return value.Bool(found != nil), nil
}

type stateCall struct{ container }

func (c stateCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	found, err := Containers().Need(ctx, env, string(c.Name))
	if err != nil {
		return nil, err
	}
	return value.Str(found.Status()), nil
}

type listContainersCall struct {
	All bool `salt:"all" doc:"Name the stopped ones too."`
}

func (c listContainersCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	names, err := ContainersThat(ctx, env, func(found Container) bool { return c.All || found.State != Stopped })
	if err != nil {
		return nil, err
	}
	return value.Strings(names), nil
}

type listTagsCall struct{}

func (listTagsCall) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	all, err := Images().All(ctx, env)
	if err != nil {
		return nil, err
	}
	isDigest := func(name string) bool { return strings.Contains(name, "sha256:") }
	return value.Strings(slices.DeleteFunc(slices.Sorted(maps.Keys(all)), isDigest)), nil
}

type inspectCall struct {
	Name Reference `salt:"name|network_id,required" doc:"Its name or ID."`

	kind string
}

func (c inspectCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	words := without([]string{c.kind, "inspect", string(c.Name)}, []string{""})
	found, err := askData(ctx, h, words...)
	if items := itemsOf(found); len(items) > 0 {
		return items[0], nil
	}
	return found, err
}

type networksCall struct {
	Names list `salt:"names" doc:"Only those with these names."`
	IDs   list `salt:"ids" doc:"Only those with these IDs."`
}

func (c networksCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	filters := slices.Concat(
		converted(c.Names, func(name string) string { return "--filter=name=" + name }),
		converted(c.IDs, func(id string) string { return "--filter=id=" + id }),
	)
	found, err := inspectAll(ctx, h, "network", "{{json .}}", filters...)
	if err != nil && !errors.Is(err, tool.ErrGuessed) {
		return nil, err
	}
	return value.NewList(found...), nil
}

type infoCall struct{}

func (infoCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	info, err := askData(ctx, h, "info", "--format={{json .}}")
	if faults := plain(at(info, "ServerErrors")); faults != nil {
		return nil, errors.New(strings.Join(faults, "\n")) // some versions then exit with 0
	}
	return info, err
}

type versionCall struct{}

func (versionCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	answer, err := askData(ctx, h, "version", "--format={{json .Server}}")
	versions, ok := answer.(*value.Dict)
	if !ok {
		return answer, err
	}
	for _, key := range []string{"Version", "ApiVersion"} {
		var numbers []value.Value
		for part := range strings.SplitSeq(textAt(versions, key), ".") {
			var number int64
			if _, err := fmt.Sscanf(part, "%d", &number); err == nil {
				numbers = append(numbers, value.Int(number))
			}
		}
		versions.With(key+"Info", value.NewTuple(numbers...))
	}
	return versions, nil
}
