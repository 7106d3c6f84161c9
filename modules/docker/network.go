package docker

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/kit/record"
)

// NetworkOptions are the arguments that shape a network.
type NetworkOptions struct {
	Driver      text   `salt:"driver" docker:"driver Driver loose" doc:"The driver, such as bridge or macvlan."`
	Options     pairs  `salt:"options|driver_opts|driver_opt" docker:"opt Options loose" doc:"The driver's options."`
	Labels      labels `salt:"labels" docker:"label Labels" doc:"Labels."`
	Internal    toggle `salt:"internal" docker:"internal Internal" doc:"Give it no way out."`
	IPv6        toggle `salt:"enable_ipv6|ipv6" docker:"ipv6 EnableIPv6 loose" doc:"Give it IPv6."`
	Attachable  toggle `salt:"attachable" docker:"attachable Attachable" doc:"Let single containers join a swarm's network."`
	Ingress     toggle `salt:"ingress" docker:"ingress Ingress" doc:"Make it a swarm's routing mesh."`
	Scope       text   `salt:"scope" docker:"scope Scope loose" doc:"local, global or swarm."`
	IPAMDriver  text   `salt:"ipam_driver" docker:"ipam-driver IPAM.Driver loose" doc:"The driver that hands out addresses."`
	IPAMOptions pairs  `salt:"ipam_opts" docker:"ipam-opt IPAM.Options loose" doc:"That driver's options."`
	pool
	Pools []*value.Dict `salt:"ipam_pools" doc:"Several mappings of subnet, gateway, iprange and aux_addresses."`

	_ args.Inert       `salt:"check_duplicate|skip_translate|ignore_collisions|validate_ip_addrs|client_timeout"`
	_ args.Unsupported `salt:"ipam"`
}

type pool struct {
	Subnet    text  `salt:"subnet" docker:"subnet IPAM.Config.Subnet loose" doc:"Its addresses, such as 10.0.20.0/24."`
	Gateway   text  `salt:"gateway" docker:"gateway IPAM.Config.Gateway loose" doc:"The host's address in it."`
	Range     text  `salt:"iprange|ip_range" docker:"ip-range IPAM.Config.IPRange loose" doc:"The part that containers get addresses from."`
	Auxiliary pairs `salt:"aux_addresses|aux_address" docker:"aux-address IPAM.Config.AuxiliaryAddresses loose" doc:"Addresses that others have, by name."`
}

// Validate also joins the pools: docker tells by itself which address belongs to which subnet.
func (o *NetworkOptions) Validate() error {
	for _, written := range o.Pools {
		var further pool
		if err := args.Bind(&further, value.Args{Keywords: written}); err != nil {
			return fmt.Errorf("ipam_pools: %w", err)
		}
		o.Subnet = append(o.Subnet, further.Subnet...)
		o.Gateway = append(o.Gateway, further.Gateway...)
		o.Range = append(o.Range, further.Range...)
		o.Auxiliary = append(o.Auxiliary, further.Auxiliary...)
	}
	var prefixes []netip.Prefix
	for _, written := range slices.Concat(o.Subnet, o.Range) {
		prefix, err := netip.ParsePrefix(written)
		if err != nil {
			return fmt.Errorf("%q is no subnet such as 10.0.20.0/24", written)
		}
		prefixes = append(prefixes, prefix)
	}
	for _, written := range o.Gateway {
		gateway, _ := netip.ParseAddr(written) // no subnet holds a bad one
		if !slices.ContainsFunc(prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(gateway) }) {
			return fmt.Errorf("the gateway %s is no address of a subnet that is given", written)
		}
	}
	return nil
}

func (o *NetworkOptions) Wanted() Network { return Network{collect(o, option.given)} }

type Network struct {
	Settings Settings `json:"settings,omitempty"`
}

func Networks() record.Kind[Network] {
	stock := map[string]Network{"bridge": {}, "host": {}, "none": {}}
	return record.Kind[Network]{Name: "Docker network", List: listNetworks, Stock: stock}
}

func listNetworks(ctx context.Context, env *minion.Env) (map[string]Network, error) {
	objects, err := inspectAll(ctx, env.View(), "network", "{{json .}}")
	all := map[string]Network{}
	for _, object := range objects {
		all[textAt(object, "Name")] = Network{inspected(&NetworkOptions{}, object)}
	}
	return all, err
}

// Differences lists what only a new network can change.
func (n Network) Differences(wanted Network) *value.Dict {
	changes := value.NewDict()
	for option := range optionsOf(&NetworkOptions{}) {
		old := n.Settings[option.name]
		if now := wanted.Settings[option.name]; !option.agrees(old, now) {
			changes.With(option.name, modules.OldAndNew(value.Strings(old), value.Strings(now)))
		}
	}
	return changes
}

func (n Network) Create(ctx context.Context, h host.Host, name Name) error {
	flags := n.Settings.flags(&NetworkOptions{})
	return Do(ctx, h, slices.Concat([]string{"network", "create"}, flags, []string{string(name)})...)
}
