// Package firewalld reads and changes the permanent configuration of firewalld, through firewall-cmd.
package firewalld

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	query := func(name, doc string, tell func(Zone) value.Value) modules.Definition {
		create := func() modules.Function { return &Query{tell: tell} }
		return modules.Definition{Name: "firewalld." + name, Doc: doc, New: create}
	}
	list := func(name, what string, items func(Zone) []string) modules.Definition {
		return query(name, "Returns a zone's "+what+".", func(z Zone) value.Value { return value.Strings(items(z)) })
	}
	return []modules.Definition{
		modules.Define[Version]("firewalld.version", "Returns the version of firewalld."),
		modules.Define[Reload]("firewalld.reload_rules", "Puts the permanent configuration in force."),
		modules.Define[DefaultZone]("firewalld.default_zone", "Returns the default zone."),
		modules.Define[GetZones]("firewalld.get_zones", "Returns the names of the zones."),
		list("list_services", "services", func(z Zone) []string { return z.Services }),
		list("list_ports", "ports", func(z Zone) []string { return z.Ports }),
		list("list_icmp_block", "blocked ICMP types", func(z Zone) []string { return z.ICMPBlocks }),
		list("get_interfaces", "interfaces", func(z Zone) []string { return z.Interfaces }),
		list("get_sources", "sources", func(z Zone) []string { return z.Sources }),
		list("get_rich_rules", "rich rules", func(z Zone) []string { return z.RichRules }),
		query("get_masquerade", "Reports whether a zone masquerades.",
			func(z Zone) value.Value { return value.Bool(z.Masquerade) }),
	}
}

type Version struct{}

func (*Version) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	said, err := ask(ctx, h, "--version")
	if err != nil {
		return nil, err
	}
	return value.Str(said), nil
}

type Reload struct{}

func (*Reload) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if err := Run(ctx, h, []string{"--reload"}); err != nil {
		return nil, err
	}
	return value.Str("success"), nil
}

type DefaultZone struct{}

func (*DefaultZone) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	zones, err := Zones().All(ctx, env)
	if err != nil {
		return nil, err
	}
	return value.Str(Default(zones)), nil
}

// Default names the default one among the zones.
func Default(zones map[string]Zone) string {
	for name, zone := range zones {
		if zone.Default {
			return name
		}
	}
	return ""
}

type GetZones struct {
	Permanent bool `salt:"permanent" default:"true" doc:"Set to false for the configuration in force."`
}

func (g *GetZones) zones(ctx context.Context, env *minion.Env) (map[string]Zone, error) {
	zones, err := Zones().All(ctx, env)
	if err != nil || g.Permanent || env.View().RunMode().IsOffline() {
		return zones, err
	}
	listing, err := ask(ctx, env.View(), "--list-all-zones")
	return parseZones(listing, Default(zones)), err
}

func (g *GetZones) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	zones, err := g.zones(ctx, env)
	if err != nil {
		return nil, err
	}
	return value.Strings(slices.Sorted(maps.Keys(zones))), nil
}

// Query is the functions that tell one thing about one zone.
type Query struct {
	Zone string `salt:"zone" doc:"The zone; by default the default one."`
	GetZones

	tell func(Zone) value.Value
}

func (q *Query) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	zones, err := q.zones(ctx, env)
	if err != nil {
		return nil, err
	}
	zone, exists := zones[cmp.Or(q.Zone, Default(zones))]
	if !exists {
		return nil, host.Lacks(Zones().Thing(q.Zone), "the %s does not exist", Zones().Thing(q.Zone))
	}
	return q.tell(zone), nil
}
