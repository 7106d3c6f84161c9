package network

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/modules/network/ifupdown"
)

// lookAtLink prints how a link is configured, and whether it is up. Its carrier and its leases come and go.
const lookAtLink = `ifquery "$0"; ifquery --state "$0"; ip -brief link show dev "$0" | grep -Eo '[<,]UP[,>]'`

// keep lets undo take the link down while the new files describe it, and bring it up once the old ones are back.
func (t *transition) keep(ctx context.Context, h host.Host) {
	if !t.up && !t.down {
		return
	}
	name := t.wanted.Name
	h.Keep(ctx, ifupdown.Links().Thing(name), func() (host.Reversal, error) {
		look := tool.Command("sh", "-c", lookAtLink, name)
		reversal := host.Reversal{Paths: t.config.EditedPaths(), Look: host.Action{Command: &look}, Access: true}
		for _, link := range append(slices.Clip(t.resting), name) {
			reversal.Back = append(reversal.Back, attempt("ifdown", "--force", "--ignore-errors", link))
		}
		// ifdown leaves the MTU, and the addresses of a file that a later state has changed.
		reversal.Back = append(reversal.Back, attempt(ifupdown.Flushing(name)...))
		if mtu, err := host.ReadFile(h, host.Path("/sys/class/net").Join(name).Join("mtu")); err == nil {
			reversal.Back = append(reversal.Back, attempt("ip", "link", "set", "dev", name, "mtu", strings.TrimSpace(string(mtu))))
		}
		var err error
		switch {
		case t.link.Up && t.link.Configured:
			reversal.After = host.Running(tool.Command("ifup", "--force", name))
		case t.link.Up:
			reversal.After, err = raiseByHand(ctx, h, name)
		case !ifupdown.IsAlias(name):
			// ifdown does nothing once a later state has moved the stanza. For an alias, ip would take its link down.
			reversal.Back = append(reversal.Back, attempt("ip", "link", "set", "dev", name, "down"))
		}
		for _, link := range t.resting {
			reversal.After = append(reversal.After, host.Running(tool.Command("ifup", link))...)
		}
		for _, port := range t.ports {
			// The bridge may be taken back too.
			reversal.After = append(reversal.After, attempt(port.Joining()...))
		}
		return reversal, err
	})
}

func attempt(argv ...string) host.Action {
	return host.Action{Command: new(tool.Command(argv...)), MayFail: true}
}

// raiseByHand returns what gives a link that ifupdown does not know its present addresses and routes.
func raiseByHand(ctx context.Context, view host.View, name string) ([]host.Action, error) {
	actions := host.Running(tool.Command("ip", "link", "set", "dev", name, "up"))
	links, err := view.Interfaces()
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		for _, address := range link.Addresses {
			if link.Name == name && !address.Addr().IsLinkLocalUnicast() {
				actions = append(actions, attempt("ip", "address", "add", address.String(), "dev", name))
			}
		}
	}
	for _, family := range []string{"-4", "-6"} {
		listing, _ := tool.Ask(ctx, view, tool.Command("ip", family, "route", "show", "dev", name)) // IPv6 may be off
		// A gateway's own route stands after those that need it.
		for _, route := range slices.Backward(strings.Split(strings.TrimSpace(listing), "\n")) {
			if route != "" && !strings.Contains(route, "proto kernel") {
				actions = append(actions, attempt(slices.Concat([]string{"ip", family, "route", "add"}, strings.Fields(route), []string{"dev", name})...))
			}
		}
	}
	return actions, nil
}

// keepRoute comes before ip route, with del or append.
func keepRoute(ctx context.Context, h host.Host, verb, route string) {
	h.Keep(ctx, host.Thing{Kind: "route", Name: route}, func() (host.Reversal, error) {
		words := strings.Fields(route)
		family := "-4"
		if strings.Count(route, ":") > 1 {
			family = "-6"
		}
		ip := func(verb string) host.Command {
			return tool.Command(append([]string{"ip", family, "route", verb}, words...)...)
		}
		opposite := map[string]string{"del": "append", "append": "del"}[verb]
		// Its link may be taken back too, and then brings its own routes.
		back := []host.Action{attempt(ip(opposite).Argv...)}
		return host.Reversal{Look: host.Asking(ip("show")), After: back, Access: true}, nil
	})
}

func keepHostname(ctx context.Context, h host.Host) {
	h.Keep(ctx, host.Thing{Kind: "host", Name: "name"}, func() (host.Reversal, error) {
		back := tool.Command("hostname", runningName(h))
		return host.Reversal{Look: host.Action{Command: new(tool.Command("hostname"))}, Back: host.Running(back)}, nil
	})
}
