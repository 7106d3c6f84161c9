package docker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

// The client takes labels and the options of drivers only as arguments, which every user can read.
// So those with a secret go to the daemon's socket.

func holdsSecret(secrets *secret.Set, pairs []string) bool {
	return slices.ContainsFunc(pairs, func(pair string) bool { return secrets.Text(pair) != pair })
}

func daemonSocket(ctx context.Context, view host.View) (host.Path, error) {
	address, err := ask(ctx, view, "context", "inspect", "--format={{.Endpoints.docker.Host}}")
	if err != nil {
		return "", err
	}
	socket, isLocal := strings.CutPrefix(address, "unix://")
	if !isLocal {
		return "", fmt.Errorf("an option with a secret needs Docker's own socket, and the client uses %s", host.PublicURL(address))
	}
	return host.Path(socket), nil
}

// post returns the ID of what the daemon has made, if that has one.
func post(ctx context.Context, h host.Host, socket host.Path, path string, body *value.Dict) (id string, err error) {
	text, err := pyjson.Append(nil, body, pyjson.Options{})
	if err != nil {
		return "", err
	}
	// Version 1.0 has the daemon answer in one piece, and hang up.
	const request = "POST %s HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
	answer, err := h.TellSocket(ctx, socket, fmt.Sprintf(request, path, len(text), text))
	if err != nil {
		return "", err
	}
	head, content, _ := strings.Cut(answer, "\r\n\r\n")
	status, _, _ := strings.Cut(head, "\r\n")
	var said struct{ ID, Message string }
	err = json.Unmarshal([]byte(content), &said)
	if !strings.Contains(status, " 201 ") {
		return "", fmt.Errorf("docker answered %s: %s", status, said.Message)
	}
	return said.ID, err
}

// put sets KEY=value pairs in a mapping, which may be missing.
func put(mapping value.Value, pairs []string) *value.Dict {
	given, _ := mapping.(*value.Dict)
	all := given.Copy()
	for _, pair := range pairs {
		key, text, _ := strings.Cut(pair, "=")
		all.With(key, value.Str(text))
	}
	return all
}

func (o VolumeOptions) createPrivately(ctx context.Context, h host.Host, name Name) error {
	socket, err := daemonSocket(ctx, h)
	if err != nil {
		return err
	}
	body := value.NewDict().With("Name", value.Str(name)).With("Driver", value.Str(o.Driver)).With("DriverOpts", put(nil, o.Options))
	_, err = post(ctx, h, socket, "/volumes/create", body)
	return err
}

// createPrivately has the client spell out the other options in a draft, and sends a copy that has them all.
func (o *Options) createPrivately(ctx context.Context, h host.Host, name Name, image Image) (string, error) {
	socket, err := daemonSocket(ctx, h)
	if err != nil {
		return "", err
	}
	draft := *o
	draft.Labels = nil
	draft.LogDriver = nil
	draft.LogOptions = nil
	if _, err := draft.createByClient(ctx, h, name, image); err != nil {
		return "", err
	}
	said, err := ask(ctx, h, "container", "inspect", "--format={{json .}}", string(name))
	if err := errors.Join(err, name.remove(context.WithoutCancel(ctx), h, "--volumes")); err != nil {
		return "", err
	}
	object, err := decode(said)
	if err != nil {
		return "", err
	}
	body, err := o.copyOf(object)
	if err != nil {
		return "", err
	}
	query := url.Values{"name": {string(name)}, "platform": o.Platform}
	return post(ctx, h, socket, "/containers/create?"+query.Encode(), body)
}

func (o *Options) copyOf(draft value.Value) (*value.Dict, error) {
	config, hasConfig := at(draft, "Config").(*value.Dict)
	hostConfig, hasHostConfig := at(draft, "HostConfig").(*value.Dict)
	if !hasConfig || !hasHostConfig {
		return nil, errors.New("docker did not describe the container")
	}
	log := value.NewDict().With("Type", value.Str(strings.Join(o.LogDriver, ""))).With("Config", put(nil, o.LogOptions))
	config.With("Labels", put(config.Field("Labels"), slices.Concat([]string(o.Labels), o.askedLabels())))
	config.With("Hostname", value.Str(strings.Join(o.Hostname, ""))) // by default the draft's ID
	if len(itemsOf(config.Field("Entrypoint"))) == 0 {
		config.With("Entrypoint", value.Strings([]string{""})) // or the image's would come back
	}
	config.With("HostConfig", hostConfig.With("LogConfig", log))
	return config.With("NetworkingConfig", value.NewDict().With("EndpointsConfig", at(draft, "NetworkSettings.Networks"))), nil
}
