package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
	"gosalt/modules/network/ifupdown"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Managed struct {
	Name       string      `salt:"name,required" doc:"The interface."`
	Enabled    bool        `salt:"enabled" default:"true" doc:"Keep it up, and bring it up at boot. If false, keep it down."`
	Type       string      `salt:"type" default:"eth" doc:"eth, alias, vlan, bridge, bond, slave, or source for a line that includes files."`
	NoIfUpDown value.Value `salt:"noifupdown" doc:"Only write the configuration. As in Salt, any value does that, even false."`
	Hotplug    bool        `salt:"hotplug" doc:"Bring it up when the kernel finds it."`
	File       Line        `salt:"filename" doc:"The file for its stanzas, by default in /etc/network/interfaces.d. Without one they stay where they are."`
	Source     Line        `salt:"source" doc:"The glob of the type source."`
	Master     Line        `salt:"master" doc:"The bond of a slave."`
	RawDevice  Line        `salt:"vlan-raw-device|vlan_raw_device" doc:"A VLAN's parent; by default its name up to the dot."`
	Hardware   Line        `salt:"hwaddr|hwaddress|addr" doc:"The hardware address to give it."`
	MTU        Number      `salt:"mtu|ipv4mtu" doc:"The largest packet."`
	Scope      Line        `salt:"scope" doc:"The address's scope: global, site, link or host."`
	DNS        Line        `salt:"dns|dns-nameservers|ipv4dns" doc:"Name servers, as words or a list."`
	Search     Line        `salt:"search|dns-search" doc:"Domains to search, as words or a list."`
	IPv4
	IPv6
	Hooks
	Bridge
	Bond
	Ethtool
	Wireless
	_ args.Inert       `salt:"bridge|delay|bypassfirewall|onboot|peerdns|userctl|defroute|nm_controlled|ipv6_autoconf|reorder_hdr|vlan_id|phys_dev|ovs_bridge|ovs_ports|port_type|peer"`
	_ args.Unsupported `salt:"dstaddr|pppoe_iface"`
}

func (m *Managed) Validate() error {
	m.Type = strings.ToLower(m.Type)
	switch {
	case m.Type == "source":
		return sysconf.OneWord("source", string(m.Source))
	case m.Type == "pppoe":
		return fmt.Errorf("the type pppoe is %w; write the peer's file, and use proto: ppp", args.ErrUnsupported)
	case m.Type == "slave" && m.Master == "":
		return errors.New("a slave needs a master")
	case m.Type == "vlan" && m.rawDevice() == "":
		return errors.New("a VLAN needs a name such as eth0.10, or vlan-raw-device")
	}
	err := errors.Join(
		new(LinkName).DecodeArg(value.Str(m.Name)),
		checkChoice("type", m.Type, "eth", "alias", "vlan", "bridge", "bond", "slave", "source"),
		checkChoice("duplex", m.Duplex, "full", "half"),
		checkChoice("scope", m.Scope, "global", "site", "link", "host"),
		m.checkAddressing())
	if m.Type == "bond" {
		return errors.Join(err, m.check())
	}
	return err
}

func (m Managed) rawDevice() Line {
	dot := strings.LastIndexByte(m.Name, '.')
	if m.Type != "vlan" || dot < 0 {
		return m.RawDevice
	}
	return cmp.Or(m.RawDevice, Line(m.Name[:dot]))
}

// shared returns the options that the stanzas of both families have. Those of another type are left out,
// since a bridge inherits them from its ports by `use`.
func (m Managed) shared(mtu Number, dns Line, ubuntu bool) (o options) {
	add(&o, "hwaddress", m.Hardware)
	add(&o, "vlan-raw-device", m.rawDevice())
	add(&o, "scope", m.Scope)
	add(&o, "mtu", mtu)
	add(&o, "dns-nameservers", dns)
	add(&o, "dns-search", m.Search)
	m.Wireless.addTo(&o)
	if m.Type != "bridge" {
		m.Ethtool.addTo(&o)
	}
	switch m.Type {
	case "bridge":
		m.Bridge.addTo(&o)
	case "bond":
		m.Bond.addTo(&o, ubuntu)
	case "slave":
		add(&o, "bond-master", m.Master)
	}
	return o
}

func (m Managed) wanted(ubuntu bool) ifupdown.Interface {
	var four, six options
	m.IPv4.addTo(&four)
	m.IPv6.addTo(&six)
	four = append(four, m.shared(m.MTU, m.DNS, ubuntu)...)
	six = append(six, m.shared(cmp.Or(m.MTU6, m.MTU), cmp.Or(m.DNS6, m.DNS), ubuntu)...)
	stanzas := append(m.addressing4().stanzas(four), m.addressing6().stanzas(six)...)
	m.Hooks.addTo((*options)(&stanzas[0].Options))
	return ifupdown.Interface{Name: m.Name, Auto: m.Enabled, Hotplug: m.Hotplug, Stanzas: stanzas}
}

func (m Managed) path() host.Path {
	switch {
	case m.File == "":
		return ""
	case m.File[0] == '/':
		return host.Path("/").Join(string(m.File))
	}
	return (ifupdown.MainFile + ".d").Join(string(m.File))
}

func (Managed) Records() record.Shape { return ifupdown.Links().Shape() }

func (m Managed) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if err := needDebian(env); err != nil {
		return states.Plan{}, err
	}
	config, err := ifupdown.Read(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	if m.Type == "source" {
		return m.planSource(config), nil
	}
	t := transition{env: env, config: config, old: config.Interface(m.Name)}
	t.wanted = m.wanted(env.Grains.Field("os") == value.Str("Ubuntu"))
	if err := config.Set(t.wanted, m.path()); err != nil {
		return states.Plan{}, err
	}
	if err := t.needPackage(ctx, m.Type); err != nil {
		return states.Plan{}, err
	}
	// A slave comes and goes with its bond.
	if m.NoIfUpDown != nil || m.Type == "slave" {
		return t.plan(), nil
	}
	if err := t.decide(ctx); err != nil {
		return states.Blocked(t.plan().Preview, err)
	}
	return t.plan(), nil
}

func (m Managed) planSource(config *ifupdown.Config) states.Plan {
	config.Source(string(m.Source))
	if !config.Edited() {
		return states.Unchanged("Interface %s is up to date.", m.Name)
	}
	pending := fmt.Sprintf("Interface %s is set to be added.", m.Name)
	done := fmt.Sprintf("Interface %s added.", m.Name)
	return step.Plan(pending, done, step.Change("interface", "source "+string(m.Source)), step.Writing(config.Save))
}
