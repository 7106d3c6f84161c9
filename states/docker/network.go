package docker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/docker"
	"gosalt/modules/kit/record"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type NetworkPresent struct {
	Name docker.Name `salt:"name,required" doc:"The network."`
	docker.NetworkOptions
	Containers docker.Names `salt:"containers" doc:"Containers to connect. A replaced network gets only these."`
	Reconnect  bool         `salt:"reconnect" default:"true" doc:"Set to false to leave a replaced network without the old one's containers."`
}

func (*NetworkPresent) Records() record.Shape { return docker.Networks().Shape() }

func (p *NetworkPresent) Owns() []host.Thing {
	return []host.Thing{docker.Networks().Thing(string(p.Name))}
}

func (*NetworkPresent) Seek(ctx context.Context, env *minion.Env, thing host.Thing) (bool, error) {
	return seek(ctx, env, docker.Networks(), thing)
}

func (p *NetworkPresent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	old, err := docker.Networks().Find(ctx, env.Env, string(p.Name))
	if err != nil {
		return states.Plan{}, err
	}
	net, err := surveyNetwork(ctx, env.Env, p.Name)
	if err != nil {
		return states.Plan{}, err
	}
	wanted := p.Wanted()
	joining, warnings := p.joining(net)
	former := net
	var steps []docker.Change
	changes := value.NewDict()
	done := "created"
	if old == nil {
		changes.With("created", value.Bool(true))
		steps = append(steps, func(ctx context.Context, h host.Host) error { return wanted.Create(ctx, h, p.Name) })
	} else if differences := old.Differences(wanted); differences.Len() > 0 {
		if err := checkOwn(p.Name); err != nil {
			return states.Plan{}, err
		}
		done = "replaced"
		if p.Containers == nil && p.Reconnect {
			joining = net.members
		}
		changes.With(string(p.Name), differences).With("recreated", value.Bool(true))
		note(changes, "disconnected", net.members)
		steps = append(steps, net.removal(), net.recreation(*old, wanted))
		net = net.emptied()
	} else {
		done = "given further containers"
		wanted = *old
		maps.DeleteFunc(joining, func(name string, _ []string) bool { return net.has(name) })
	}
	note(changes, "connected", joining)
	if changes.Len() == 0 {
		plan := states.Unchanged("Network '%s' already exists, and is configured as specified", p.Name)
		return step.Warn(plan, warnings...), nil
	}
	back := network{name: p.Name, members: joining}.disconnection()
	if old == nil || done == "replaced" {
		back = inOrder(network{name: p.Name, members: joining}.removal(), former.creation(old))
	}
	change := inOrder(slices.Concat([]docker.Change{net.keeping(back)}, steps, []docker.Change{net.connection(joining)})...)
	plan := step.Plan(
		fmt.Sprintf("Network '%s' would be %s", p.Name, done), fmt.Sprintf("Network '%s' was %s", p.Name, done),
		changes, net.becoming(&wanted, joining, change),
	)
	return step.Warn(plan, warnings...), nil
}

// joining returns those of the containers that exist. A member keeps its addresses and aliases.
func (p *NetworkPresent) joining(net network) (joining docker.Endpoints, warnings []string) {
	joining = docker.Endpoints{}
	for _, name := range p.Containers {
		if _, exists := net.containers[name]; exists {
			joining[name] = net.members[name]
		} else {
			warnings = append(warnings, "The container "+name+" does not exist.")
		}
	}
	return joining, warnings
}

func note(changes *value.Dict, key string, containers docker.Endpoints) {
	if len(containers) > 0 {
		changes.With(key, value.Strings(slices.Sorted(maps.Keys(containers))))
	}
}

func checkOwn(name docker.Name) error {
	if _, isDockers := docker.Networks().Stock[string(name)]; isDockers {
		return fmt.Errorf("the network %s is Docker's own, and cannot be removed or replaced", name)
	}
	return nil
}

type NetworkAbsent struct {
	Name docker.Name `salt:"name,required" doc:"The network."`
}

func (a *NetworkAbsent) Validate() error { return checkOwn(a.Name) }

func (a *NetworkAbsent) Removes(thing host.Thing) bool {
	return thing == docker.Networks().Thing(string(a.Name))
}

func (a *NetworkAbsent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	old, err := docker.Networks().Find(ctx, env.Env, string(a.Name))
	if err != nil {
		return states.Plan{}, err
	}
	if old == nil {
		return states.Unchanged("Network '%s' already absent", a.Name), nil
	}
	net, err := surveyNetwork(ctx, env.Env, a.Name)
	if err != nil {
		return states.Plan{}, err
	}
	changes := value.NewDict().With("removed", value.Bool(true))
	note(changes, "disconnected", net.members)
	return step.Plan(
		fmt.Sprintf("Network '%s' would be removed", a.Name), fmt.Sprintf("Removed network '%s'", a.Name),
		changes, net.emptied().becoming(nil, nil, inOrder(net.keeping(net.creation(old)), net.removal())),
	), nil
}

// network is one with the machine's containers. members maps those in it to their flags.
type network struct {
	name       docker.Name
	containers map[string]docker.Container
	members    docker.Endpoints
}

func surveyNetwork(ctx context.Context, env *minion.Env, name docker.Name) (network, error) {
	all, err := docker.Containers().All(ctx, env)
	net := network{name: name, containers: all, members: docker.Endpoints{}}
	for container, found := range all {
		if flags, isIn := found.Networks[string(name)]; isIn {
			net.members[container] = flags
		}
	}
	return net, err
}

func (n network) has(container string) bool {
	_, isIn := n.members[container]
	return isIn
}

func (n network) emptied() network {
	n.members = nil
	return n
}

// keeping tells gosalt undo what takes the coming changes back.
func (n network) keeping(back docker.Change) docker.Change {
	return func(ctx context.Context, h host.Host) error {
		docker.KeepNetwork(ctx, h, n.name, back)
		return nil
	}
}

// creation makes a network, unless it is nil, with the members.
func (n network) creation(of *docker.Network) docker.Change {
	if of == nil {
		return inOrder()
	}
	return inOrder(func(ctx context.Context, h host.Host) error { return of.Create(ctx, h, n.name) }, n.connection(n.members))
}

func (n network) disconnection() docker.Change {
	var steps []docker.Change
	for _, container := range slices.Sorted(maps.Keys(n.members)) {
		steps = append(steps, docker.Doing("network", "disconnect", string(n.name), container))
	}
	return inOrder(steps...)
}

// removal puts the members back if the network stays, as one does that a swarm's service has.
func (n network) removal() docker.Change {
	return func(ctx context.Context, h host.Host) error {
		if err := n.disconnection()(ctx, h); err != nil {
			return err
		}
		err := docker.Do(ctx, h, "network", "rm", string(n.name))
		if err != nil {
			return errors.Join(err, n.connection(n.members)(ctx, h))
		}
		return nil
	}
}

// recreation brings the old network back, with its members, if the daemon refuses the new one.
func (n network) recreation(old, wanted docker.Network) docker.Change {
	return func(ctx context.Context, h host.Host) error {
		err := wanted.Create(ctx, h, n.name)
		if err == nil {
			return nil
		}
		if lost := n.creation(&old)(context.WithoutCancel(ctx), h); lost != nil {
			return errors.Join(err, fmt.Errorf("cannot bring the old network back: %w", lost))
		}
		return err
	}
}

// connection gives a container a new address if its fixed one no longer fits.
func (n network) connection(containers docker.Endpoints) docker.Change {
	return func(ctx context.Context, h host.Host) error {
		var faults []error
		for _, container := range slices.Sorted(maps.Keys(containers)) {
			connect := func(flags []string) error {
				wanted := docker.Endpoints{string(n.name): flags}
				return docker.Endpoints{}.Rewire(ctx, h, docker.Name(container), wanted)
			}
			flags := containers[container]
			unfixed := slices.DeleteFunc(slices.Clone(flags), isAddress)
			err := connect(flags)
			if err != nil && len(unfixed) < len(flags) {
				err = connect(unfixed)
			}
			faults = append(faults, err)
		}
		return errors.Join(faults...)
	}
}

func isAddress(flag string) bool { return strings.HasPrefix(flag, "--ip") }

// becoming tells a simulation of the network, which holds its members and those that are joining.
func (n network) becoming(wanted *docker.Network, joining docker.Endpoints, change docker.Change) docker.Change {
	moved := map[string]*docker.Container{}
	for name, container := range n.containers {
		networks := docker.Endpoints{}
		maps.Copy(networks, container.Networks)
		if flags, joins := joining[name]; joins {
			networks[string(n.name)] = flags
		} else if !n.has(name) {
			delete(networks, string(n.name))
		}
		container.Networks = networks
		moved[name] = &container
	}
	return func(ctx context.Context, h host.Host) error {
		outcome := change(ctx, host.Foreseeing(h))
		done := func(context.Context, host.Host) error { return outcome }
		if err := docker.Containers().Become(ctx, h, moved, done); err != nil {
			return err
		}
		return docker.Networks().Become(ctx, h, map[string]*docker.Network{string(n.name): wanted}, done)
	}
}

// Prunes spares a network that a container is in.
func (*NetworkAbsent) Prunes(ctx context.Context, env *minion.Env, thing host.Thing, _ []host.Thing) (*value.Dict, error) {
	arguments := states.Naming(docker.Networks().Name, thing)
	if arguments == nil {
		return nil, nil
	}
	net, err := surveyNetwork(ctx, env, docker.Name(thing.Name))
	if len(net.members) > 0 {
		return nil, errors.New("a container is in it")
	}
	return arguments, err
}
