package firewalld

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/py/ipaddr"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/firewalld"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Present struct {
	Name            string   `salt:"name,required" doc:"The zone."`
	BlockICMP       []string `salt:"block_icmp" doc:"ICMP types to block."`
	PruneBlockICMP  bool     `salt:"prune_block_icmp" doc:"Unblock all others."`
	Default         bool     `salt:"default" doc:"Make it the default zone."`
	Masquerade      *bool    `salt:"masquerade" doc:"Turn masquerading on or off; by default it stays as it is."`
	Ports           []string `salt:"ports" doc:"Ports to open, such as 8080/tcp or 5000-5010/udp."`
	PrunePorts      bool     `salt:"prune_ports" doc:"Close all others."`
	Forwards        []string `salt:"port_fwd" doc:"Ports to forward, as FROM:TO:PROTOCOL, perhaps with :ADDRESS."`
	PruneForwards   bool     `salt:"prune_port_fwd" doc:"Remove all others."`
	Services        []string `salt:"services" doc:"Services to open."`
	PruneServices   bool     `salt:"prune_services" doc:"Close all others."`
	Interfaces      []string `salt:"interfaces" doc:"Interfaces to bind, which leave any other zone."`
	PruneInterfaces bool     `salt:"prune_interfaces" doc:"Unbind all others."`
	Sources         []string `salt:"sources" doc:"Networks, hardware addresses or ipset:NAME to bind."`
	PruneSources    bool     `salt:"prune_sources" doc:"Unbind all others."`
	RichRules       []string `salt:"rich_rules" doc:"Rich rules."`
	PruneRichRules  bool     `salt:"prune_rich_rules" doc:"Remove all others."`

	forwards []string
}

func (p *Present) Validate() error {
	for _, text := range p.Forwards {
		spelt, err := forward(text)
		if err != nil {
			return err
		}
		p.forwards = append(p.forwards, spelt)
	}
	for _, source := range p.Sources {
		if _, err := ipaddr.ParseInterface(source); err != nil && !strings.Contains(source, ":") {
			return fmt.Errorf("%q is neither a network, a hardware address nor ipset:NAME", source)
		}
	}
	for i, rule := range p.RichRules {
		p.RichRules[i] = strings.TrimSpace(strings.ReplaceAll(rule, "\n", " "))
	}
	const longestZone, longestInterface = 17, 16
	return errors.Join(checkNewName("a zone", p.Name), checkLengths("a zone", longestZone, p.Name),
		checkLengths("an interface", longestInterface, p.Interfaces...), checkNames("a service", p.Services...),
		checkNames("an ICMP type", p.BlockICMP...), checkNames("an interface", p.Interfaces...),
		sysconf.OneWord("a source", p.Sources...), checkPorts(p.Ports))
}

func (Present) Records() record.Shape { return firewalld.Zones().Shape() }

func (p Present) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	zones, err := firewalld.Zones().All(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	e := &edit{env: env, thing: firewalld.Zones().Thing(p.Name), selector: "--zone=" + p.Name, changes: value.NewDict()}
	zone, exists := zones[p.Name]
	if !exists {
		e.commands = [][]string{{"--permanent", "--new-zone=" + p.Name}}
		e.changes.With(p.Name, value.Str("Present"))
	}
	if err := p.reconcile(ctx, e, &zone); err != nil {
		return states.Plan{}, err
	}
	if p.Masquerade != nil && *p.Masquerade != zone.Masquerade {
		e.changes.With("masquerade", modules.OldAndNew(value.Bool(zone.Masquerade), value.Bool(*p.Masquerade)))
		e.change(map[bool]string{true: "--add-masquerade", false: "--remove-masquerade"}[*p.Masquerade])
		zone.Masquerade = *p.Masquerade
	}
	if p.Default && !zone.Default {
		e.changes.With("default", modules.OldAndNew(value.Str(firewalld.Default(zones)), value.Str(p.Name)))
		e.finally = [][]string{{"--set-default-zone=" + p.Name}}
		zone.Default = true
	}
	wanted, err := p.others(zones)
	if err != nil {
		return states.Plan{}, err
	}
	wanted[p.Name] = &zone
	return e.plan(func(ctx context.Context, h host.Host, run step.Action) error {
		return firewalld.Zones().Become(ctx, h, wanted, run)
	}), nil
}

// reconcile also checks what it adds, so that firewalld refuses nothing halfway.
func (p Present) reconcile(ctx context.Context, e *edit, zone *firewalld.Zone) error {
	same := slices.Contains[[]string]
	types := e.reconcile(list{"icmp_types", "icmp-block", &zone.ICMPBlocks, p.BlockICMP, p.PruneBlockICMP, same})
	e.reconcile(list{"ports", "port", &zone.Ports, p.Ports, p.PrunePorts, coversPort(e.env.Env)})
	e.reconcile(list{"port_fwd", "forward-port", &zone.ForwardPorts, p.forwards, p.PruneForwards, same})
	services := e.reconcile(list{"services", "service", &zone.Services, p.Services, p.PruneServices, same})
	e.reconcile(list{"interfaces", "interface", &zone.Interfaces, p.Interfaces, p.PruneInterfaces, same})
	e.reconcile(list{"sources", "source", &zone.Sources, p.Sources, p.PruneSources, coversText})
	sameRule := coversRichRule()
	rules := e.reconcile(list{"rich_rules", "rich-rule", &zone.RichRules, p.RichRules, p.PruneRichRules, sameRule})
	view := e.env.View()
	return errors.Join(firewalld.CheckICMPTypes(view, types), firewalld.CheckServices(view, services),
		firewalld.CheckRichRules(ctx, view, rules))
}

// others returns the other zones as they are once this one has taken their interfaces, or the default.
func (p Present) others(zones map[string]firewalld.Zone) (map[string]*firewalld.Zone, error) {
	others := map[string]*firewalld.Zone{}
	for _, name := range slices.Sorted(maps.Keys(zones)) {
		if name == p.Name {
			continue
		}
		zone := zones[name]
		for _, source := range p.Sources {
			if coversText(zone.Sources, source) {
				return nil, fmt.Errorf("the source %s is bound to the zone %s; prune it there first", source, name)
			}
		}
		zone.Default = zone.Default && !p.Default
		zone.Interfaces = slices.DeleteFunc(slices.Clone(zone.Interfaces), func(link string) bool {
			return slices.Contains(p.Interfaces, link)
		})
		others[name] = &zone
	}
	return others, nil
}
