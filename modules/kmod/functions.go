package kmod

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/kit/sysconf"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[available]("kmod.available", "Lists the modules that the running kernel has."),
		modules.Define[checkAvailable]("kmod.check_available", "Tells whether the running kernel has a module."),
		modules.Define[lsmod]("kmod.lsmod", "Describes the loaded modules."),
		modules.Define[modList]("kmod.mod_list", "Lists the modules that are loaded, or those that are kept for boot."),
		modules.Define[isLoaded]("kmod.is_loaded", "Tells whether a module is loaded."),
		modules.Define[load]("kmod.load", "Loads a module, and lists the modules that this changed."),
		modules.Define[remove]("kmod.remove", "Unloads a module, and lists the modules that this changed."),
	}
}

func allShipped(env *minion.Env) (names []shipped, err error) {
	for _, index := range []string{"modules.builtin", "modules.dep"} {
		table, err := readIndex(env, index)
		if err != nil {
			return nil, err
		}
		names = append(names, table.Select(func(s *shipped) bool { return *s != "" })...)
	}
	slices.Sort(names)
	return names, nil
}

type available struct{}

func (available) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	names, err := allShipped(env.On(h))
	return value.Strings(names), err
}

type named struct {
	Name string `salt:"mod,required" doc:"The module."`
}

type checkAvailable struct{ named }

func (c checkAvailable) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	names, err := allShipped(env.On(h))
	return value.Bool(slices.Contains(names, shipped(canonical(c.Name)))), err
}

type lsmod struct{}

func (lsmod) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	table, err := readLoaded(env.On(h))
	if err != nil {
		return nil, err
	}
	described := value.NewList()
	for _, line := range table.Lines {
		module := line.Entry
		users := strings.FieldsFunc(module.users, func(c rune) bool { return c == ',' })
		described.Append(value.NewDict().With("size", value.Str(module.size)).With("module", value.Str(module.name)).
			With("depcount", value.Str(module.uses)).With("deps", value.Strings(users)))
	}
	return described, nil
}

type modList struct {
	Persistent bool `salt:"only_persist" doc:"List the modules that are kept for boot."`
}

func (m modList) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if !m.Persistent {
		table, err := readLoaded(env.On(h))
		if err != nil {
			return nil, err
		}
		return value.Strings(namesOf(table)), nil
	}
	table, err := readListed(env.On(h))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, line := range table.Lines {
		if written, _ := sysconf.CutWord(line.Text); line.Entry.name != "" && !line.Entry.commented {
			names = append(names, written)
		}
	}
	slices.Sort(names)
	return value.Strings(slices.Compact(names)), nil
}

type isLoaded struct{ named }

func (i isLoaded) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	module, err := Find(env.On(h), i.Name)
	return value.Bool(module.Loaded), err
}

// Persistence is the argument that extends a change to later boots.
type Persistence struct {
	Persist bool `salt:"persist" doc:"Also change /etc/modules-load.d/salt_managed.conf, or /etc/modules without systemd."`
}

// Removal holds the arguments of unloading.
type Removal struct {
	Persistence
	Comment bool `salt:"comment" default:"true" doc:"With persist, turn the module's line into a comment and do not delete it."`
}

type load struct {
	named
	Persistence
}

func (l load) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	module, err := Find(env.On(h), l.Name)
	if err != nil {
		return nil, err
	}
	changed, err := module.Load(ctx, h, l.Persist)
	return value.Strings(changed), err
}

type remove struct {
	named
	Removal
}

func (r remove) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	module, err := Find(env.On(h), r.Name)
	if err != nil {
		return nil, err
	}
	changed, err := module.Unload(ctx, h, r.Persist, r.Comment)
	return value.Strings(changed), err
}
