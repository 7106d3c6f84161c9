package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/kit/record"
)

// State is Salt's word for what a container is doing.
type State string

// The states.
const (
	Running State = "running"
	Paused  State = "paused"
	Stopped State = "stopped"
)

// Container is one as it is, or as it is to be.
type Container struct {
	ID      string `json:"id,omitempty"`
	ImageID string `json:"image_id,omitempty"`
	// State is empty for Running, as simulate:resources may leave it out.
	State    State     `json:"state,omitempty"`
	Settings Settings  `json:"settings,omitempty"`
	Networks Endpoints `json:"networks,omitempty"`
	// Asked holds the loose options as a state gave them, if gosalt made the container.
	Asked Settings `json:"asked,omitempty"`
}

// askedLabel keeps Container.Asked. Without it, an option that a state no longer gives would pass for the
// daemon's default, and a limit that the kernel lacks would be asked for on every run.
const askedLabel = "gosalt.options"

func Containers() record.Kind[Container] {
	return record.Kind[Container]{Name: "Docker container", List: listContainers, Reverse: reverseContainer}
}

func listContainers(ctx context.Context, env *minion.Env) (map[string]Container, error) {
	const format = `{"Id":{{json .ID}},"Name":{{json .Name}},"Image":{{json .Image}},"Status":{{json .State.Status}},` +
		`"Config":{{json .Config}},"HostConfig":{{json .HostConfig}},"Networks":{{json .NetworkSettings.Networks}}}`
	objects, err := inspectAll(ctx, env.View(), "container", format, "--all")
	if err != nil {
		return nil, err
	}
	all := map[string]Container{}
	names := map[string]string{}
	for _, object := range objects {
		name := strings.TrimPrefix(textAt(object, "Name"), "/")
		all[name] = readContainer(object)
		names["container:"+all[name].ID] = "container:" + name
	}
	// The daemon turns the name of a container whose namespace is shared into its ID.
	for _, container := range all {
		for _, option := range []string{"network_mode", "pid_mode", "ipc_mode"} {
			if words := container.Settings[option]; words != nil && names[words[0]] != "" {
				words[0] = names[words[0]]
			}
		}
	}
	return all, nil
}

func readContainer(object value.Value) Container {
	c := Container{
		ID: textAt(object, "Id"), ImageID: textAt(object, "Image"), State: Stopped,
		Settings: inspected(&Options{}, object), Networks: Endpoints{},
	}
	switch textAt(object, "Status") {
	case "running", "restarting":
		c.State = Running
	case "paused":
		c.State = Paused
	}
	for _, label := range c.Settings["labels"] {
		if asked, found := strings.CutPrefix(label, askedLabel+"="); found {
			_ = json.Unmarshal([]byte(asked), &c.Asked) // another's label of this name counts as none
			c.Settings["labels"] = without(c.Settings["labels"], []string{label})
		}
	}
	const shortID = 12
	automatic := aliasFlags(c.ID[:min(shortID, len(c.ID))], textAt(object, "Config.Hostname"))
	for _, network := range entriesOf(at(object, "Networks")) {
		flags := inspected(&endpoint{}, network.Value).flags(&endpoint{})
		c.Networks[value.Text(network.Key)] = without(flags, automatic)
	}
	c.Settings.simplify()
	return c
}

// aliasFlags is for the names that the daemon gives a container by itself: its short ID and its host name.
func aliasFlags(names ...string) []string {
	return converted(names, func(name string) string { return "--alias=" + name })
}

// simplify removes what depends on the client that made a container. Docker's Python library lists the
// binds among the volumes, and docker create moves all but the first word of an entrypoint to the command.
func (s Settings) simplify() {
	s["volumes"] = without(s["volumes"], converted(s["binds"], targetOf))
	s["command"] = slices.Concat(s["entrypoint"], s["command"])
	delete(s, "entrypoint")
}

// Status is the container's State.
func (c Container) Status() State { return cmp.Or(c.State, Running) }

// Wanted returns the container that the options make of an image, before it is started.
func (o *Options) Wanted(image Image) Container {
	settings := collect(o, func(option option) []string {
		switch given := option.given(); {
		case option.trait == merged:
			return overlaid(image.Settings[option.name], given)
		case option.trait == inherited && len(given) == 0:
			return image.Settings[option.name]
		default:
			return given
		}
	})
	for _, word := range o.Bindings {
		_, port := cutLast(word)
		settings["ports"] = append(settings["ports"], port)
	}
	settings["entrypoint"], settings["command"] = o.commandLine(image)
	settings.simplify()
	wanted := Container{ImageID: image.ID, State: Stopped, Settings: settings, Networks: o.Networks, Asked: o.asked()}
	if o.Networks == nil {
		wanted.Networks = Endpoints{o.firstNetwork(): nil}
	}
	return wanted
}

// commandLine follows the daemon: an entrypoint also replaces the image's command.
func (o *Options) commandLine(image Image) (entrypoint, rest []string) {
	entrypoint = o.Entrypoint
	if o.Entrypoint == nil {
		entrypoint = image.Settings["entrypoint"]
	}
	if len(o.Command) == 0 && len(o.Entrypoint) == 0 {
		return entrypoint, image.Settings["command"]
	}
	return entrypoint, o.Command
}

func (o *Options) asked() Settings {
	asked := collect(o, func(option option) []string {
		if option.trait != loose {
			return nil
		}
		return option.given()
	})
	if o.Networks != nil {
		asked["networks"] = []string{"true"}
	}
	if proxies := slices.DeleteFunc(converted(o.Environment, keyOf), isNoProxy); len(proxies) > 0 {
		asked["proxies"] = proxies
	}
	return asked
}

func isNoProxy(variable string) bool { return !strings.HasSuffix(strings.ToLower(variable), "_proxy") }

// Differences lists what only a new container can change.
func (c Container) Differences(wanted Container) *value.Dict {
	changes := value.NewDict()
	for option := range optionsOf(&Options{}) {
		old := c.Settings[option.name]
		now := wanted.Settings[option.name]
		if asked := c.Asked[option.name]; asked != nil {
			old = asked
			option.trait = ""
		}
		if option.name == "environment" {
			c.compareEnvironment(now, changes)
		} else if !option.agrees(old, now) {
			changes.With(option.name, modules.OldAndNew(value.Strings(old), value.Strings(now)))
		}
	}
	if c.Asked["networks"] != nil && wanted.Asked["networks"] == nil {
		changes.With("networks", modules.OldAndNew(c.Networks.names(), wanted.Networks.names()))
	}
	return changes
}

// compareEnvironment names the variables that differ, without their values. It passes over the proxies that
// the client adds from its own settings.
func (c Container) compareEnvironment(wanted []string, changes *value.Dict) {
	actual := c.Settings["environment"]
	differing := converted(without(wanted, actual), keyOf)
	for _, name := range converted(without(actual, wanted), keyOf) {
		if isNoProxy(name) || slices.Contains(c.Asked["proxies"], name) {
			differing = append(differing, name)
		}
	}
	if len(differing) > 0 {
		changes.With("environment", value.Strings(sorted(differing)))
	}
}

func (e Endpoints) names() value.Value { return value.Strings(slices.Sorted(maps.Keys(e))) }

// Differences names the networks that a container must join, leave, or join anew.
func (e Endpoints) Differences(wanted Endpoints) []string {
	var names []string
	for _, name := range sorted(slices.AppendSeq(slices.Collect(maps.Keys(e)), maps.Keys(wanted))) {
		old, isIn := e[name]
		now, isWanted := wanted[name]
		if isIn != isWanted || !sameSet(old, now) {
			names = append(names, name)
		}
	}
	return names
}

// Rewire moves a container from these networks to those that are wanted.
func (e Endpoints) Rewire(ctx context.Context, h host.Host, container Name, wanted Endpoints) error {
	differing := e.Differences(wanted)
	for _, network := range differing {
		if _, isIn := e[network]; isIn {
			if err := Do(ctx, h, "network", "disconnect", network, string(container)); err != nil {
				return err
			}
		}
	}
	for _, network := range differing {
		if flags, isWanted := wanted[network]; isWanted {
			words := slices.Concat([]string{"network", "connect"}, flags, []string{network, string(container)})
			if err := Do(ctx, h, words...); err != nil {
				return err
			}
		}
	}
	return nil
}
