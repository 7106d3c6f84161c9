// Package hosts holds the host.* states, which keep entries of /etc/hosts.
package hosts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/value"
	"gosalt/modules/hosts"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Present]("host.present", "Gives a name to addresses in the hosts file."),
		states.Define[Absent]("host.absent", "Takes a name from addresses in the hosts file."),
		states.Define[Only]("host.only", "Gives an address these names and no others."),
	}
}

// Pairs holds the arguments that join a name to addresses.
type Pairs struct {
	Name      string   `salt:"name,required" doc:"The host name."`
	Addresses []string `salt:"ip,required" doc:"Its address, or a list of them."`
}

// account gathers the comments and changes of several edits.
type account struct {
	pending, done []string
	changes       *value.Dict
}

func (a *account) say(pending, done string, operands ...any) {
	a.pending = append(a.pending, fmt.Sprintf(pending, operands...))
	a.done = append(a.done, fmt.Sprintf(done, operands...))
}

func (a *account) record(kind, address, text string) {
	if a.changes.Field(kind) == nil {
		a.changes.With(kind, value.NewDict())
	}
	a.changes.Field(kind).(*value.Dict).With(address, value.NewList(value.Str(text)))
}

func (a *account) plan(table hosts.Table) states.Plan {
	if !table.Edited() {
		return states.Unchanged("%s", strings.Join(a.done, "\n"))
	}
	return step.Plan(strings.Join(a.pending, "\n"), strings.Join(a.done, "\n"), a.changes, step.Writing(table.Save))
}

type Present struct {
	Pairs
	Comment string `salt:"comment" doc:"A comment for the end of each address's line."`
	Clean   bool   `salt:"clean" doc:"Take the name from all other addresses."`
}

func (p Present) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	table, err := hosts.Read(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	edits := account{changes: value.NewDict()}
	for _, address := range p.Addresses {
		if err := p.add(table, address, &edits); err != nil {
			return states.Plan{}, err
		}
	}
	var warnings []string
	for _, other := range table.Addresses(p.Name) {
		switch {
		case slices.Contains(p.Addresses, other):
		case p.Clean:
			table.Remove(other, p.Name)
			edits.say("Host %s (%s) would be removed", "Removed host %s (%s)", p.Name, other)
			edits.record("removed", other, p.Name)
		default:
			warnings = append(warnings, fmt.Sprintf("Host %s present for IP address %s. Add that address to ip, or set clean to remove it.", p.Name, other))
		}
	}
	return step.Warn(edits.plan(table), warnings...), nil
}

func (p Present) add(table hosts.Table, address string, edits *account) error {
	added, err := table.Add(address, p.Name)
	if err != nil {
		return err
	}
	if added {
		edits.say("Host %s (%s) would be added", "Added host %s (%s)", p.Name, address)
		edits.record("added", address, p.Name)
	} else {
		edits.say("Host %s (%s) already present", "Host %s (%s) already present", p.Name, address)
	}
	if p.Comment == "" {
		return nil
	}
	commented, err := table.SetComment(address, p.Comment)
	if commented {
		edits.say("Comment for %s (%s) would be added", "Set comment for host %s (%s)", address, p.Comment)
		edits.record("comment_added", address, p.Comment)
	}
	return err
}

type Absent struct{ Pairs }

func (a Absent) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	table, err := hosts.Read(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	edits := account{changes: step.Change("host", a.Name)}
	for _, address := range a.Addresses {
		if table.Remove(address, a.Name) {
			edits.say("Host %s (%s) needs to be removed", "Removed host %s (%s)", a.Name, address)
		} else {
			edits.say("Host %s (%s) already absent", "Host %s (%s) already absent", a.Name, address)
		}
	}
	return edits.plan(table), nil
}

type Only struct {
	Address string   `salt:"name,required" doc:"The address."`
	Names   []string `salt:"hostnames,required" doc:"Its names, in order. With none, the address is removed."`
}

func (o Only) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	table, err := hosts.Read(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	names := strings.Fields(strings.Join(o.Names, " "))
	old, wanted := strings.Join(table.Names(o.Address), " "), strings.Join(names, " ")
	if old == wanted {
		return states.Unchanged("IP address %s already set to %q", o.Address, wanted), nil
	}
	edits := account{changes: value.NewDict().With(o.Address, step.Change("old", old).With("new", value.Str(wanted)))}
	edits.say("Would change %s from %q to %q", "successfully changed %s from %q to %q", o.Address, old, wanted)
	if err := table.Set(hosts.Entry{Address: o.Address, Names: names}); err != nil {
		return states.Plan{}, err
	}
	return edits.plan(table), nil
}
