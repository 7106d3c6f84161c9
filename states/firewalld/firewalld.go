// Package firewalld holds the states that keep firewalld's zones and services. They change the permanent
// configuration, and then reload it.
package firewalld

import (
	"context"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/firewalld"
	"gosalt/states"
	"gosalt/states/kit/step"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Present]("firewalld.present", "Creates a zone, and opens services, ports and sources in it."),
		states.Define[Service]("firewalld.service", "Defines a service by its ports and protocols."),
	}
}

// edit collects the commands that change one zone or service.
type edit struct {
	env   *states.Env
	thing host.Thing
	// selector is such as --zone=public.
	selector string
	commands [][]string
	// finally follows the reload.
	finally [][]string
	changes *value.Dict
}

// covering reports whether items already say what item does.
type covering func(items []string, item string) bool

// list is one of the lists that a zone or a service has.
type list struct {
	key, noun string
	items     *[]string
	wanted    []string
	prune     bool
	covers    covering
}

// reconcile returns the items that it adds.
func (e *edit) reconcile(l list) (added []string) {
	old := *l.items
	var kept, removed []string
	for _, item := range old {
		if l.prune && !l.covers(l.wanted, item) {
			removed = append(removed, item)
		} else {
			kept = append(kept, item)
		}
	}
	for _, item := range l.wanted {
		if !l.covers(kept, item) {
			added = append(added, item)
			kept = append(kept, item)
		}
	}
	if added == nil && removed == nil {
		return nil
	}
	*l.items = kept
	e.changes.With(l.key, modules.OldAndNew(value.Strings(old), value.Strings(kept)))
	verb := "--add-"
	if l.noun == "interface" {
		verb = "--change-"
	}
	e.change(firewalld.Options("--remove-"+l.noun, removed)...)
	e.change(firewalld.Options(verb+l.noun, added)...)
	return added
}

// change adds a command. firewall-cmd takes only one kind of change at a time.
func (e *edit) change(options ...string) {
	if len(options) > 0 {
		e.commands = append(e.commands, append([]string{"--permanent", e.selector}, options...))
	}
}

// plan also finishes a change whose reload an earlier run did not reach. become foresees what run does.
func (e *edit) plan(become func(ctx context.Context, h host.Host, run step.Action) error) states.Plan {
	if e.changes.Len() == 0 && e.env.Journal.Unfinished(e.env.View(), e.thing) {
		e.changes.With("reload", value.Str("An earlier run did not put its change in force"))
	}
	if e.changes.Len() == 0 {
		return states.Unchanged("The %s is already in the desired state", e.thing)
	}
	run := func(ctx context.Context, h host.Host) error {
		return firewalld.Run(ctx, h, slices.Concat(e.commands, [][]string{{"--reload"}}, e.finally)...)
	}
	act := func(ctx context.Context, h host.Host) error {
		if err := e.env.Journal.Begin(h, e.thing); err != nil {
			return err
		}
		if err := become(ctx, h, run); err != nil {
			return err
		}
		return e.env.Journal.Finish(h, e.thing)
	}
	return step.Plan("The "+e.thing.String()+" would change", "The "+e.thing.String()+" was configured", e.changes, act)
}
