// Package service holds the functions that read and control systemd's units.
package service

import (
	"cmp"
	"context"
	"errors"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	active := func(u host.Unit) bool { return u.Active }
	return []modules.Definition{
		define("service.start", "Starts a service.", Control{action: host.Start}),
		define("service.stop", "Stops a service.", Control{action: host.Stop}),
		define("service.restart", "Restarts a service, or starts it.", Control{action: host.Restart}),
		define("service.reload", "Makes a service read its configuration again.", Control{action: host.Reload}),
		define("service.force_reload", "Reloads a service, or restarts it if it has no way to reload.", Control{action: host.ForceReload}),
		define("service.enable", "Makes a service start at boot.", Control{action: host.Enable}),
		define("service.disable", "Keeps a service from starting at boot.", Control{action: host.Disable}),
		define("service.mask", "Makes a service impossible to start.", Mask{action: host.Mask}),
		define("service.unmask", "Undoes service.mask.", Mask{action: host.Unmask}),
		modules.Define[Masked]("service.masked", "Tells whether a service is masked."),
		modules.Define[Status]("service.status", "Tells whether a service is running; for a glob, whether each match is."),
		define("service.available", "Tells whether a service exists.", Question{holds: func(u host.Unit) bool { return u.Exists }}),
		define("service.missing", "Tells whether a service does not exist.", Question{holds: func(u host.Unit) bool { return !u.Exists }}),
		define("service.enabled", "Tells whether a service starts at boot or is static.", Question{holds: func(u host.Unit) bool { return u.Boot != host.Disabled }}),
		define("service.disabled", "Tells whether a service neither starts at boot nor is static.", Question{holds: func(u host.Unit) bool { return u.Boot == host.Disabled }}),
		define("service.get_all", "Lists all units.", Listing{}),
		define("service.get_running", "Lists the active units, also those without a process, such as targets.", Listing{holds: active}),
		define("service.get_enabled", "Lists the units that start at boot.", Listing{holds: boots(host.Enabled)}),
		define("service.get_disabled", "Lists the units that could start at boot and do not.", Listing{holds: boots(host.Disabled)}),
		define("service.get_static", "Lists the units that cannot be enabled or disabled.", Listing{holds: boots(host.Static)}),
		modules.Define[Show]("service.show", "Returns systemd's properties of a unit."),
		modules.Define[Offline]("service.offline", "Tells whether systemd is installed and not running, as in a chroot."),
		modules.Define[DaemonReload]("service.systemctl_reload", "Makes systemd read all unit files again."),
	}
}

// define declares one of several functions that share a struct and differ in its untagged fields.
func define[T any, P interface {
	*T
	modules.Function
}](name, doc string, preset T) modules.Definition {
	return modules.Definition{Name: name, Doc: doc, New: func() modules.Function { return P(new(preset)) }}
}

func boots(boot host.Boot) func(host.Unit) bool {
	return func(u host.Unit) bool { return u.Exists && !u.Masked && u.Boot == boot }
}

// Named is the argument that every function and state of the family starts with.
type Named struct {
	Name string `salt:"name,required" doc:"The service, or another unit with its suffix, such as logrotate.timer."`
}

// Unit returns the unit's full name.
func (n Named) Unit() host.UnitName { return host.UnitNamed(n.Name) }

// Starting holds the arguments of whatever may start a service.
type Starting struct {
	NoBlock       bool `salt:"no_block" doc:"Do not wait for systemd to finish."`
	Unmask        bool `salt:"unmask" doc:"Remove a lasting mask first."`
	UnmaskRuntime bool `salt:"unmask_runtime" doc:"Remove a mask that lasts until the next boot first."`
}

// Masks returns the masks that are to be removed and are there, as the options that remove them.
func (s Starting) Masks(files host.FileView, name host.UnitName) (masks []host.UnitOptions) {
	if s.Unmask && IsMasked(files, name, false) {
		masks = append(masks, host.UnitOptions{})
	}
	if s.UnmaskRuntime && IsMasked(files, name, true) {
		masks = append(masks, host.UnitOptions{Runtime: true})
	}
	return masks
}

// RemoveMasks removes what Masks finds.
func (s Starting) RemoveMasks(ctx context.Context, h host.Host, name host.UnitName) error {
	for _, mask := range s.Masks(h, name) {
		if err := h.ControlUnit(ctx, name, host.Unmask, mask); err != nil {
			return err
		}
	}
	return nil
}

// IsMasked reports whether a unit has a mask of the given kind.
func IsMasked(files host.FileView, name host.UnitName, runtime bool) bool {
	link, _ := files.Lstat(name.MaskLink(runtime))
	return name.Valid() && link.Target == "/dev/null"
}

// Control is service.start and the other functions that act on a unit.
type Control struct {
	Named
	Starting
	_ args.Unsupported `salt:"root"`

	action host.UnitAction
}

func (c Control) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if err := c.RemoveMasks(ctx, h, c.Unit()); err != nil {
		return nil, err
	}
	if c.action == host.Stop || c.action == host.Disable {
		if unit, err := describe(ctx, h, c.Unit()); err != nil || !unit.Exists && !unit.Unsure {
			return value.Bool(false), err
		}
	}
	name := c.Unit()
	if c.action == host.Enable || c.action == host.Disable {
		var err error
		name, err = OwnName(ctx, h, name)
		if err != nil {
			return nil, err
		}
	}
	return done(h.ControlUnit(ctx, name, c.action, host.UnitOptions{NoBlock: c.NoBlock}))
}

// OwnName resolves an alias, such as sshd, which systemctl refuses to enable.
func OwnName(ctx context.Context, view host.View, name host.UnitName) (host.UnitName, error) {
	unit, err := describe(ctx, view, name)
	return cmp.Or(unit.ID, name), err
}

func done(err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	return value.Bool(true), nil
}

type Masked struct {
	Named
	Runtime bool             `salt:"runtime" doc:"The mask that lasts until the next boot, in place of the lasting one."`
	_       args.Unsupported `salt:"root"`
}

func (m Masked) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(IsMasked(h, m.Unit(), m.Runtime)), nil
}

// Mask is service.mask and service.unmask.
type Mask struct {
	Masked

	action host.UnitAction
}

func (m Mask) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return done(h.ControlUnit(ctx, m.Unit(), m.action, host.UnitOptions{Runtime: m.Runtime}))
}

type DaemonReload struct{}

func (DaemonReload) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return done(h.ReloadUnits(ctx))
}

type Offline struct{}

func (Offline) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	_, err := h.Unit(ctx, "default.target")
	if errors.Is(err, host.ErrUnitsOffline) {
		return value.Bool(true), nil
	}
	return value.Bool(false), err
}
