package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/py/ipaddr"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/network/ifupdown"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Routes struct {
	Name          LinkName `salt:"name,required" doc:"The interface."`
	Routes        []Route  `salt:"routes,required" doc:"All its routes: mappings with ipaddr, and perhaps netmask, gateway, metric and name."`
	RequireReboot bool     `salt:"require_reboot" doc:"Only write the scripts, which run when the link next comes up."`
}

type Route struct {
	Label   Line       `salt:"name"`
	Address Line       `salt:"ipaddr,required"`
	Netmask Line       `salt:"netmask"`
	Gateway Address    `salt:"gateway"`
	Metric  Number     `salt:"metric"`
	_       args.Inert `salt:"dev"`
}

func (r *Route) DecodeArg(given value.Value) error {
	var fields *value.Dict
	if err := args.Decode(&fields, given); err != nil {
		return err
	}
	return args.Bind(r, value.Args{Keywords: fields})
}

func (r *Route) Validate() error {
	if _, err := ipaddr.ParseNetwork(r.destination()); err != nil && r.destination() != "default" {
		return fmt.Errorf("%s is not a network: %w", r.destination(), err)
	}
	return nil
}

func (r Route) destination() string {
	if r.Netmask == "" {
		return string(r.Address)
	}
	return string(r.Address + "/" + r.Netmask)
}

// words are what follows "ip route add".
func (r Route) words(link LinkName) string {
	words := []string{r.destination()}
	if r.Gateway != "" {
		words = append(words, "via", string(r.Gateway))
	}
	words = append(words, "dev", string(link))
	if r.Metric != "" && r.Metric != "0" {
		words = append(words, "metric", string(r.Metric))
	}
	return strings.Join(words, " ")
}

// scriptPath has Salt's name. run-parts would skip one with a dot or a colon.
func (r Routes) scriptPath(folder string) host.Path {
	name := strings.NewReplacer(".", "_", ":", "_").Replace(string(r.Name))
	return host.Path("/etc/network").Join(folder + "/route-" + name)
}

// script never fails: it runs once for each stanza, and ifup would give up the link at the second.
func (r Routes) script(verb string) host.Bytes {
	text := fmt.Sprintf("#!/bin/sh\ntest \"${IFACE}\" = \"%s\" || exit 0\n", r.Name)
	for _, route := range r.Routes {
		if route.Label != "" {
			text += "# " + string(route.Label) + "\n"
		}
		text += "ip route " + verb + " " + route.words(r.Name) + "\n"
	}
	return host.Bytes(text + "exit 0\n")
}

func scriptedRoutes(view host.View, path host.Path) (routes []string, err error) {
	script, err := file.ReadDocument(view, file.Name(path), true)
	for line := range strings.Lines(script.Text) {
		if words := strings.Fields(line); len(words) > 3 && words[0] == "ip" && words[1] == "route" {
			routes = append(routes, strings.Join(words[3:], " "))
		}
	}
	return routes, err
}

func (r Routes) Owns() []host.Thing {
	return []host.Thing{
		{Kind: host.FileThing, Name: string(r.scriptPath("if-up.d"))},
		{Kind: host.FileThing, Name: string(r.scriptPath("if-down.d"))},
	}
}

func (r Routes) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	old, errUp := scriptedRoutes(env.View(), r.scriptPath("if-up.d"))
	undone, errDown := scriptedRoutes(env.View(), r.scriptPath("if-down.d"))
	if err := cmp.Or(needDebian(env), errUp, errDown); err != nil {
		return states.Plan{}, err
	}
	var wanted []string
	for _, route := range r.Routes {
		wanted = append(wanted, route.words(r.Name))
	}
	if slices.Equal(old, wanted) && slices.Equal(undone, wanted) {
		return states.Unchanged("Interface %s routes are up to date.", r.Name), nil
	}
	link := &ifupdown.Link{}
	if !r.RequireReboot {
		found, err := ifupdown.Links().Find(ctx, env.Env, string(r.Name))
		if err != nil {
			return states.Plan{}, err
		}
		link = cmp.Or(found, link)
	}
	when := ""
	if !link.Up {
		when = " They take effect when the link next comes up."
	}
	lines := func(routes []string) string { return strings.Join(append(slices.Clip(routes), ""), "\n") }
	changes := step.Change("network_routes", cmp.Or(file.TextDiff(lines(old), lines(wanted)), "The script for ifdown."))
	pending := fmt.Sprintf("Interface %s routes are set to be updated.%s", r.Name, when)
	done := fmt.Sprintf("Interface %s routes updated.%s", r.Name, when)
	return step.Plan(pending, done, changes, func(ctx context.Context, h host.Host) error {
		if link.Up {
			if err := exchangeRoutes(context.WithoutCancel(ctx), host.Foreseeing(h), old, wanted); err != nil {
				return err
			}
		}
		return errors.Join(r.write(h, "if-down.d", "del"), r.write(h, "if-up.d", "append"))
	}), nil
}

func (r Routes) write(h host.Host, folder, verb string) error {
	path := r.scriptPath(folder)
	if err := host.MakeDirs(h, path.Dir(), host.Attrs{}); err != nil {
		return err
	}
	return h.PutFile(path, r.script(verb), host.Attrs{Mode: new(host.Mode(0o755))})
}

// exchangeRoutes touches no route that stays. If one is refused, the old ones come back.
func exchangeRoutes(ctx context.Context, h host.Host, old, wanted []string) error {
	stale := slices.DeleteFunc(slices.Clone(old), func(route string) bool { return slices.Contains(wanted, route) })
	deleted, err := changeRoutes(ctx, h, "del", stale)
	var added []string
	if err == nil {
		added, err = changeRoutes(ctx, h, "append", wanted)
	}
	if err == nil {
		return nil
	}
	_, errAdded := changeRoutes(ctx, h, "del", added)
	_, errDeleted := changeRoutes(ctx, h, "append", deleted)
	return errors.Join(err, errAdded, errDeleted)
}

// changeRoutes stops at the first failure, and returns the routes that it has changed by then.
func changeRoutes(ctx context.Context, h host.Host, verb string, routes []string) (changed []string, err error) {
	for _, route := range routes {
		keepRoute(ctx, h, verb, route)
		_, err := tool.Run(ctx, h, tool.Command(append([]string{"ip", "route", verb}, strings.Fields(route)...)...))
		if tool.Said(err, "File exists") || tool.Said(err, "No such process") || errors.Is(err, host.ErrDeferred) {
			continue
		}
		if err != nil {
			return changed, fmt.Errorf("the route %s: %w", route, err)
		}
		changed = append(changed, route)
	}
	return changed, nil
}
