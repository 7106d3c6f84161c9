package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/modules/network/ifupdown"
	"gosalt/states"
	"gosalt/states/kit/step"
)

// transition takes an interface from what it is to what is wanted.
type transition struct {
	env         *states.Env
	config      *ifupdown.Config
	old, wanted ifupdown.Interface
	// install is the package without which ifup would ignore the interface's options.
	install  string
	link     ifupdown.Link
	down, up bool
	// resting are the VLANs and aliases that go down with the link.
	resting []string
	// ports are the link and its VLANs that are in a bridge. A bond or a VLAN that ifup makes anew is in none.
	ports []ifupdown.Port
	// loose are the slaves that a bond has lost.
	loose []string
}

func (t *transition) needPackage(ctx context.Context, kind string) error {
	name := map[string]string{"bridge": "bridge-utils", "bond": "ifenslave", "vlan": "vlan"}[kind]
	if name == "" {
		return nil
	}
	has, err := host.Has(ctx, t.env.View(), host.Thing{Kind: host.PackageThing, Name: name})
	if !has {
		t.install = name
	}
	return err
}

// decide leaves a link alone that is up, unless ifup would now make something else of it.
func (t *transition) decide(ctx context.Context) error {
	name := t.wanted.Name
	links, err := ifupdown.Links().All(ctx, t.env.Env)
	if err != nil {
		return err
	}
	link, exists := links[name]
	t.link = link
	t.up = t.wanted.Auto && (!link.Up || !t.old.SameLink(t.wanted))
	t.down = t.up && link.Configured || !t.wanted.Auto && link.Up
	if t.down && link.Up {
		maps.DeleteFunc(links, func(_ string, other ifupdown.Link) bool { return !other.Configured || !other.Up })
		raised := slices.Sorted(maps.Keys(links))
		t.resting = t.config.RestingOn(name, raised)
		t.ports = t.config.Ports(append([]string{name}, t.resting...), raised)
	}
	if t.wanted.Auto && !t.up {
		t.loose = looseSlaves(t.env.View(), t.wanted)
	}
	const longestName = 15
	if t.up && len(name) > longestName && !ifupdown.IsAlias(name) {
		return fmt.Errorf("the kernel takes at most %d characters for a link's name, and %s has more", longestName, name)
	}
	if t.up && !exists && t.isCard() && !t.env.View().RunMode().IsOffline() {
		return host.Missing("there is no link %s to bring up; to only write its configuration, set noifupdown", name)
	}
	return nil
}

// isCard reports whether ifup expects the link, as opposed to making it.
func (t *transition) isCard() bool {
	makes := func(option string) bool { return len(t.wanted.Values(option)) > 0 }
	tunnels := func(s ifupdown.Stanza) bool { return slices.Contains([]string{"ppp", "v4tunnel", "6to4"}, s.Method) }
	return !strings.ContainsAny(t.wanted.Name, ".:") && !slices.ContainsFunc(t.wanted.Stanzas, tunnels) &&
		!slices.ContainsFunc([]string{"pre-up", "bridge-ports", "bond-mode", "vlan-raw-device"}, makes)
}

func looseSlaves(view host.View, bond ifupdown.Interface) []string {
	listed, err := host.ReadFile(view, host.Path("/sys/class/net").Join(bond.Name+"/bonding/slaves"))
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(bond.Members(), func(name string) bool {
		return slices.Contains(strings.Fields(string(listed)), name)
	})
}

func (t *transition) plan() states.Plan {
	name := t.wanted.Name
	changes := value.NewDict()
	var pending, done []string
	say := func(key, change, future, past string) {
		changes.With(key, value.Str(change))
		pending = append(pending, future)
		done = append(done, past)
	}
	if t.install != "" {
		say("package", t.install, "The package "+t.install+" would be installed.", "Installed "+t.install+".")
	}
	if t.config.Edited() {
		verb := "updated."
		if len(t.old.Stanzas) == 0 {
			verb = "added."
		}
		diff := cmp.Or(file.TextDiff(t.old.Public(), t.wanted.Public()), "A key, or the file of its stanzas.")
		say("interface", diff, "Interface "+name+" is set to be "+verb, "Interface "+name+" "+verb)
	}
	affected := "Link " + name
	if along := slices.Concat(t.resting, t.old.Members()); len(along) > 0 {
		affected += ", and with it " + strings.Join(along, ", ") + ","
	}
	switch {
	case t.up && t.down && t.link.Up:
		say("status", "Interface "+name+" restart to validate",
			affected+" would go down and come up again.", affected+" went down and came up again.")
	case t.up && t.link.Up:
		say("status", "Interface "+name+" is up", "ifup would take over "+name+".", "ifup took over "+name+".")
	case t.up:
		say("status", "Interface "+name+" is up", "Link "+name+" would be brought up.", "Link "+name+" was brought up.")
	case t.down:
		say("status", "Interface "+name+" down", affected+" would go down.", affected+" went down.")
	}
	if slaves := strings.Join(t.loose, " "); slaves != "" {
		say("enslave", slaves, slaves+" would go down and join "+name+".", slaves+" joined "+name+".")
	}
	if changes.Len() == 0 {
		return states.Unchanged("Interface %s is up to date.", name)
	}
	return step.Plan(strings.Join(pending, "\n"), strings.Join(done, "\n"), changes, t.apply)
}

func (t *transition) apply(ctx context.Context, h host.Host) error {
	if t.install != "" {
		if _, err := t.env.Call(ctx, h, "pkg.install", value.Positional(value.Str(t.install))); err != nil {
			return err
		}
	}
	// The link may carry the session that started this run, whose end must not leave it down.
	ctx = context.WithoutCancel(ctx)
	t.keep(ctx, h)
	if err := t.takeDown(ctx, h); err != nil {
		return err
	}
	err := t.config.Save(h)
	if err == nil && t.up {
		err = t.bringUp(ctx, h)
	}
	// An alias counts as up while ifupdown has it on record, and ifdown needs a stanza to forget it.
	if err == nil && t.down && !t.up && len(t.old.Stanzas) == 0 && ifupdown.IsAlias(t.wanted.Name) {
		err = ifupdown.Down(ctx, h, t.wanted.Name)
	}
	if err != nil {
		return t.undo(ctx, h, err)
	}
	if t.wanted.Auto && (t.up || len(t.loose) > 0) {
		for _, slave := range looseSlaves(h, t.wanted) {
			err = errors.Join(err, ifupdown.Enslave(ctx, h, slave, t.wanted.Name))
		}
	}
	return err
}

// takeDown runs while the files still describe what is to be undone.
func (t *transition) takeDown(ctx context.Context, h host.Host) error {
	if !t.down {
		return nil
	}
	for _, name := range t.resting {
		if err := ifupdown.Down(ctx, h, name); err != nil {
			return err
		}
	}
	if t.link.Configured && len(t.old.Stanzas) > 0 {
		return ifupdown.Down(ctx, h, t.wanted.Name)
	}
	if t.up {
		return nil
	}
	return ifupdown.SwitchOff(ctx, h, t.wanted.Name)
}

func (t *transition) bringUp(ctx context.Context, h host.Host) error {
	// ifup would skip a link whose stanza is gone, and that it still has on record.
	if t.link.Configured && len(t.old.Stanzas) == 0 {
		if err := ifupdown.Down(ctx, h, t.wanted.Name); err != nil {
			return err
		}
	}
	if err := ifupdown.Up(ctx, h, t.wanted.Name, t.isForeign()); err != nil {
		return err
	}
	return t.raiseResting(ctx, h)
}

func (t *transition) raiseResting(ctx context.Context, h host.Host) (err error) {
	for _, name := range t.resting {
		err = errors.Join(err, ifupdown.Up(ctx, h, name, false))
	}
	for _, port := range t.ports {
		err = errors.Join(err, port.Join(ctx, h))
	}
	return err
}

// isForeign reports whether something else has given the link one of its addresses.
func (t *transition) isForeign() bool {
	if !t.link.Up || t.link.Configured {
		return false
	}
	links, _ := t.env.View().Interfaces() // without them, ifup gives the verdict
	for _, link := range links {
		for _, held := range link.Addresses {
			same := func(text string) bool { return strings.HasPrefix(text+"/", held.Addr().String()+"/") }
			if link.Name == t.wanted.Name && slices.ContainsFunc(t.wanted.Values("address"), same) {
				return true
			}
		}
	}
	return false
}

// undo returns to the old configuration. It never takes down a link that was up without ifupdown.
func (t *transition) undo(ctx context.Context, h host.Host, cause error) error {
	if t.up && (t.link.Configured || !t.link.Up) {
		_ = ifupdown.Down(ctx, h, t.wanted.Name) // there may be nothing to take down
	}
	err := t.config.Restore(h)
	if t.down && t.link.Up && t.link.Configured {
		err = errors.Join(err, ifupdown.Up(ctx, h, t.wanted.Name, false), t.raiseResting(ctx, h))
	}
	if err != nil {
		return fmt.Errorf("%w\nGoing back to the old configuration failed too: %w", cause, err)
	}
	return fmt.Errorf("%w\nThe old configuration of %s is back in place", cause, t.wanted.Name)
}
