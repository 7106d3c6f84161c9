package docker

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/minion/secret"
	"gosalt/modules/kit/record"
)

type Volume struct {
	Driver string `json:"driver,omitempty"`
}

func Volumes() record.Kind[Volume] {
	return record.Kind[Volume]{Name: "Docker volume", List: listVolumes, Reverse: record.Lasting[Volume]}
}

func listVolumes(ctx context.Context, env *minion.Env) (map[string]Volume, error) {
	listing, err := ask(ctx, env.View(), "volume", "ls", "--format={{.Name}} {{.Driver}}")
	all := map[string]Volume{}
	for line := range strings.Lines(listing) {
		name, driver, _ := strings.Cut(strings.TrimSpace(line), " ")
		all[name] = Volume{driver}
	}
	return all, err
}

// VolumeOptions are the arguments that shape a volume.
type VolumeOptions struct {
	Driver  string `salt:"driver" doc:"The driver; local by default."`
	Options pairs  `salt:"driver_opts" doc:"The driver's options, which count only when the volume is made."`
}

func (o VolumeOptions) Create(ctx context.Context, h host.Host, name Name, secrets *secret.Set) error {
	if holdsSecret(secrets, o.Options) {
		return o.createPrivately(ctx, h, name)
	}
	words := []string{"volume", "create"}
	if o.Driver != "" {
		words = append(words, "--driver="+o.Driver)
	}
	for _, option := range o.Options {
		words = append(words, "--opt="+option)
	}
	return Do(ctx, h, append(words, string(name))...)
}

// CheckVolumeDriver keeps a misspelt driver from costing a volume that it was to replace.
func CheckVolumeDriver(ctx context.Context, view host.View, driver string) error {
	listing, err := ask(ctx, view, "info", "--format={{range .Plugins.Volume}}{{.}} {{end}}")
	if err != nil || driver == "local" || slices.Contains(strings.Fields(listing), driver) {
		return err
	}
	// The daemon's list lacks the plugins that it manages itself.
	_, err = ask(ctx, view, "plugin", "inspect", "--", driver)
	if isGone(err) || tool.Said(err, "not found") {
		return host.Missing("Docker has no volume driver %s", driver)
	}
	return err
}

// Mounts reports whether the container has a volume among its binds.
func (c Container) Mounts(volume Name) bool {
	return slices.ContainsFunc(c.Settings["binds"], func(word string) bool {
		return strings.HasPrefix(word, string(volume)+":")
	})
}

// ContainersThat names those for which uses holds.
func ContainersThat(ctx context.Context, env *minion.Env, uses func(Container) bool) ([]string, error) {
	all, err := Containers().All(ctx, env)
	maps.DeleteFunc(all, func(_ string, container Container) bool { return !uses(container) })
	return slices.Sorted(maps.Keys(all)), err
}
