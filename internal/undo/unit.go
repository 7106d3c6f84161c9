package undo

import (
	"context"
	"strconv"

	"gosalt/internal/host"
)

// aspect is one of a unit's switches. Each is a subject, so that a crash since keeps no other from being restored.
type aspect string

const (
	running       aspect = "running"
	enabled       aspect = "enabled"
	masked        aspect = "masked"
	maskedForBoot aspect = "masked until the next boot"
)

type unit struct {
	Name   host.UnitName `json:"name"`
	Aspect aspect        `json:"aspect"`
	On     bool          `json:"on"`
}

func (u *unit) thing() host.Thing { return host.Thing{Kind: host.ServiceThing, Name: u.Name.Short()} }
func (u *unit) key() string       { return "unit " + string(u.Name) + " " + string(u.Aspect) }
func (u *unit) was() string       { return strconv.FormatBool(u.On) }

func (u *unit) isOn(ctx context.Context, view host.View) (bool, error) {
	if u.Aspect == masked || u.Aspect == maskedForBoot {
		link, err := lstat(view, u.Name.MaskLink(u.Aspect == maskedForBoot))
		return link.Target == "/dev/null", err
	}
	now, err := view.Unit(ctx, u.Name)
	if u.Aspect == running {
		return now.Active || now.Changing, err
	}
	return now.Boot == host.Enabled, err
}

func (u *unit) look(ctx context.Context, looker *looker) (string, error) {
	on, err := u.isOn(ctx, looker)
	return strconv.FormatBool(on), err
}

func (u *unit) verb() host.UnitAction {
	verbs := map[aspect][2]host.UnitAction{
		running: {host.Stop, host.Start}, enabled: {host.Disable, host.Enable},
		masked: {host.Unmask, host.Mask}, maskedForBoot: {host.Unmask, host.Mask},
	}
	if u.On {
		return verbs[u.Aspect][1]
	}
	return verbs[u.Aspect][0]
}

func (u *unit) action() string {
	return map[host.UnitAction]string{
		host.Start: "started", host.Stop: "stopped", host.Enable: "enabled", host.Disable: "disabled",
		host.Mask: "masked", host.Unmask: "unmasked",
	}[u.verb()]
}

// restore passes over a unit that has gone with its package or file.
func (u *unit) restore(ctx context.Context, r *restorer) error {
	now, err := r.Unit(ctx, u.Name)
	if err != nil || !now.Exists && (u.Aspect == running || u.Aspect == enabled) {
		return err
	}
	// Its links are back already, also those of the units that it names in Also.
	if u.Aspect == enabled && u.On == (now.Boot == host.Enabled) {
		return nil
	}
	return r.ControlUnit(ctx, u.Name, u.verb(), host.UnitOptions{Runtime: u.Aspect == maskedForBoot})
}

func (r *Recording) ControlUnit(ctx context.Context, name host.UnitName, action host.UnitAction, options host.UnitOptions) error {
	if !r.recorder.isReal() {
		return r.Host.ControlUnit(ctx, name, action, options)
	}
	if servesAccess(name) {
		r.risk()
	}
	before := &unit{Name: name, Aspect: running}
	switch {
	case action == host.Enable || action == host.Disable:
		before.Aspect = enabled
	case (action == host.Mask || action == host.Unmask) && options.Runtime:
		before.Aspect = maskedForBoot
	case action == host.Mask || action == host.Unmask:
		before.Aspect = masked
	case action != host.Start && action != host.Stop:
		r.keepReaction(reaction{Unit: name, Action: action})
	}
	if action == host.Stop && r.wasMasked(ctx, name) {
		r.lose("the %s: it is masked, and cannot be started again", before.thing())
	} else {
		r.keepUnit(ctx, before)
	}
	if before.Aspect == enabled {
		r.listLinks("/etc/systemd/system")
	}
	r.beforeProgram()
	return r.Host.ControlUnit(ctx, name, action, options)
}

// wasMasked holds for a mask that is not this run's.
func (r *Recording) wasMasked(ctx context.Context, name host.UnitName) bool {
	now, err := r.Unit(ctx, name)
	return err == nil && now.Masked && !r.knows(&unit{Name: name, Aspect: masked}) && !r.knows(&unit{Name: name, Aspect: maskedForBoot})
}

func (r *Recording) keepUnit(ctx context.Context, before *unit) {
	if r.knows(before) {
		return
	}
	var err error
	before.On, err = before.isOn(ctx, r.Host)
	if err == nil {
		r.keep(line{Unit: before})
	}
}

// Expect notes that a change of this state calls for a reaction of a service, which the run may not get to.
func (r *Recording) Expect(ctx context.Context, reactor State, name host.UnitName, action host.UnitAction) {
	if r == nil || !r.recorder.isReal() {
		return
	}
	own := r.recorder.For(r.Host, reactor)
	own.keepUnit(ctx, &unit{Name: name, Aspect: running})
	own.write(line{React: &reaction{Triggers: []int{r.state.Index}, Unit: name, Action: action}})
}
