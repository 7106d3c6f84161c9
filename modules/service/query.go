package service

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// describe goes by the unit's files where systemd does not run, so that templates still render in a chroot.
func describe(ctx context.Context, view host.View, name host.UnitName) (host.Unit, error) {
	unit, err := view.Unit(ctx, name)
	if errors.Is(err, host.ErrUnitsOffline) {
		return host.UnitOnDisk(view, name), nil
	}
	return unit, err
}

// Question is a function that says yes or no about a unit.
type Question struct {
	Named
	_ args.Unsupported `salt:"root"`

	holds func(host.Unit) bool
}

func (q Question) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	unit, err := describe(ctx, h, q.Unit())
	return value.Bool(q.holds(unit)), err
}

type Status struct {
	Named
	Sig string `salt:"sig" doc:"Has no effect under systemd, as in Salt."`
}

func (s Status) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if !pattern.IsGlob(s.Name) {
		unit, err := describe(ctx, h, s.Unit())
		return value.Bool(unit.Active), err
	}
	matches := value.NewDict()
	return matches, eachUnit(ctx, h, s.Name, func(name string, unit host.Unit) { matches.With(name, value.Bool(unit.Active)) })
}

// Listing is a function that lists units.
type Listing struct {
	_ args.Unsupported `salt:"root"`

	holds func(host.Unit) bool
}

func (l Listing) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	var names []string
	err := eachUnit(ctx, h, "*", func(name string, unit host.Unit) {
		// systemd makes up units for every device, mount and process group. Salt lists none of them.
		if unit.Exists && listed(host.UnitNamed(name), unit) && (l.holds == nil || l.holds(unit)) {
			names = append(names, name)
		}
	})
	slices.Sort(names)
	return value.Strings(names), err
}

func listed(name host.UnitName, unit host.Unit) bool {
	return name.Type() == ".service" || unit.File != "" && name.Type() != ".slice" && name.Type() != ".scope"
}

func eachUnit(ctx context.Context, view host.View, glob string, visit func(string, host.Unit)) error {
	names, err := view.UnitNames(ctx)
	if errors.Is(err, host.ErrUnitsOffline) {
		names = host.UnitFiles(view)
	} else if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name host.UnitName) bool { return !pattern.Glob(glob, name.Short()) })
	for _, name := range names {
		view.ExpectUnit(name)
	}
	for _, name := range names {
		unit, err := describe(ctx, view, name)
		if err != nil {
			return err
		}
		visit(name.Short(), unit)
	}
	return nil
}

type Show struct {
	Named
	_ args.Unsupported `salt:"root"`
}

func (s Show) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	shown, err := tool.Ask(ctx, h, tool.Command("systemctl", "show", "--", string(s.Unit())))
	if err != nil && !errors.Is(err, tool.ErrGuessed) {
		return nil, err
	}
	properties := value.NewDict()
	for line := range strings.Lines(shown) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), "=")
		properties.With(name, property(name, text))
	}
	return properties, nil
}

// property types a value as Salt does: dependencies are a list, and "{ a=1 ; b=2 }" is a mapping.
func property(name, text string) value.Value {
	if name == "Before" || name == "After" || name == "Wants" {
		return value.Strings(strings.Fields(text))
	}
	if !strings.HasPrefix(text, "{") {
		return value.Str(text)
	}
	fields := value.NewDict()
	for field := range strings.SplitSeq(strings.Trim(text, "{}"), " ; ") {
		key, item, _ := strings.Cut(strings.TrimSpace(field), "=")
		fields.With(key, value.Str(item))
	}
	return fields
}
