package docker

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func actions() []modules.Definition {
	turning := func(verb, doc string, to State) modules.Definition {
		return modules.Definition{
			Name: "docker." + verb, Doc: doc, New: func() modules.Function { return &turnCall{verb: verb, to: to} },
		}
	}
	return []modules.Definition{
		turning("kill", "Kills a container.", Stopped),
		modules.Define[loginCall]("docker.login", "Logs in to the registries that docker-registries holds."),
		turning("pause", "Pauses a container.", Paused),
		modules.Define[pullCall]("docker.pull", "Pulls an image."),
		turning("restart", "Restarts a container.", Running),
		modules.Define[removeCall]("docker.rm", "Removes a container."),
		modules.Define[signalCall]("docker.signal", "Sends a signal to a container's command."),
		turning("start", "Starts a container.", Running),
		turning("stop", "Stops a container.", Stopped),
		turning("unpause", "Lets a paused container go on.", Running),
	}
}

// Turn runs change, after which a container is in another state.
func (n Name) Turn(ctx context.Context, env *minion.Env, h host.Host, old Container, to State, change Change) error {
	old.State = to
	Containers().Keep(ctx, env, h, string(n), &old)
	return Containers().Become(ctx, h, map[string]*Container{string(n): &old}, change)
}

// Doing is Do as a change.
func Doing(words ...string) Change {
	return func(ctx context.Context, h host.Host) error { return Do(ctx, h, words...) }
}

type turnCall struct {
	container
	Timeout *int `salt:"timeout" doc:"For stop and restart, the seconds until it is killed."`

	_ args.Inert `salt:"unpause"`

	verb string
	to   State
}

func (c turnCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	old, err := Containers().Need(ctx, env, string(c.Name))
	if err != nil {
		return nil, err
	}
	if old.Status() != c.to || c.verb == "restart" {
		words := []string{c.verb, string(c.Name)}
		if c.Timeout != nil {
			words = []string{c.verb, "-t", fmt.Sprint(*c.Timeout), string(c.Name)}
		}
		if err := c.Name.Turn(ctx, env, h, *old, c.to, Doing(words...)); err != nil {
			return nil, err
		}
	}
	states := modules.OldAndNew(value.Str(old.Status()), value.Str(c.to))
	return value.NewDict().With("result", value.Bool(true)).With("state", states), nil
}

type signalCall struct {
	container
	Signal string `salt:"signal,required" doc:"The signal, such as SIGHUP."`
}

func (c signalCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if err := Do(ctx, h, "kill", "--signal="+c.Signal, string(c.Name)); err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

type removeCall struct {
	container
	Force   value.Value `salt:"force" doc:"Kill it if it is running."`
	Volumes bool        `salt:"volumes" doc:"Remove its anonymous volumes too."`
	Stop    bool        `salt:"stop" doc:"Stop it if it is running."`
	Timeout *int        `salt:"timeout" doc:"The seconds that it has to stop."`
}

func (c removeCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	old, err := Containers().Need(ctx, env, string(c.Name))
	if err != nil {
		return nil, err
	}
	if old.State != Stopped && !c.Stop && !value.Truth(value.OrNone(c.Force)) {
		return nil, fmt.Errorf("the container %s is running; set stop or force to remove it", c.Name)
	}
	gone := map[string]*Container{string(c.Name): nil}
	Containers().KeepAll(ctx, env, h, gone)
	err = Containers().Become(ctx, h, gone, func(ctx context.Context, h host.Host) error {
		if c.Stop {
			if err := c.Name.Stop(ctx, h, c.Timeout); err != nil {
				return err
			}
		}
		return c.Name.remove(ctx, h, fmt.Sprint("--volumes=", c.Volumes))
	})
	if err != nil {
		return nil, err
	}
	return value.NewList(value.Str(old.ID)), nil
}

type pullCall struct {
	Image Reference `salt:"image,required" doc:"The image."`

	_ args.Inert `salt:"insecure_registry|api_response|client_timeout"`
}

func (c pullCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	old, err := c.Image.Find(ctx, env)
	if err != nil {
		return nil, err
	}
	image, err := c.Image.Obtain(ctx, env, h, c.Image.Pull)
	if err != nil {
		return nil, err
	}
	status := "Downloaded newer image for "
	if old != nil && old.ID == image.ID {
		status = "Image is up to date for "
	}
	return value.NewDict().With("Status", value.Str(status+c.Image.Key())).With("Id", value.Str(image.ID)), nil
}

type loginCall struct {
	Registries []string `salt:"registries,rest" doc:"Those to log in to; by default all. Docker's own is hub."`
}

func (c loginCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	known := registries(env)
	if len(c.Registries) == 0 {
		c.Registries = slices.Collect(known.Names())
	}
	results := value.NewDict()
	for _, registry := range c.Registries {
		login := known.Field(registry)
		command := client("login", "--username="+textAt(login, "username"), "--password-stdin")
		command.Stdin = textAt(login, "password")
		if command.Stdin == "" || textAt(login, "username") == "" {
			return nil, fmt.Errorf("docker-registries has no username and password for %s", registry)
		}
		if !strings.EqualFold(registry, "hub") {
			command.Argv = append(command.Argv, "--", registry)
		}
		if _, err := tool.Run(ctx, h, command); err != nil {
			return nil, err
		}
		results.With(registry, value.Bool(true))
	}
	return value.NewDict().With("retcode", value.Int(0)).With("Results", results), nil
}

// registries also reads keys such as team-docker-registries.
func registries(env *minion.Env) *value.Dict {
	all := value.NewDict()
	for _, place := range []*value.Dict{env.Pillar, env.Config.Opts} {
		for key, logins := range place.All() {
			if strings.HasSuffix("-"+value.Text(key), "-docker-registries") {
				for _, entry := range entriesOf(logins) {
					all.Put(entry)
				}
			}
		}
	}
	return all
}
