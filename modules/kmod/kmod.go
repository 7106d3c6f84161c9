// Package kmod loads and unloads kernel modules, now and at boot.
package kmod

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/sysconf"
)

// canonical returns a name as the kernel spells it.
func canonical(name string) string { return strings.ReplaceAll(name, "-", "_") }

// loaded is a line of /proc/modules.
type loaded struct{ name, size, uses, users string }

func parseLoaded(line string) loaded {
	words := append(strings.Fields(line), "", "", "", "")
	// The kernel marks a module that cannot be unloaded among its users.
	return loaded{words[0], words[1], words[2], strings.Trim(strings.TrimSuffix(words[3], "[permanent],"), ",-")}
}

func readLoaded(env *minion.Env) (*sysconf.Table[loaded], error) {
	return sysconf.Read(env, "/proc/modules", parseLoaded)
}

// listed is a line of the modules to load at boot.
type listed struct {
	name      string
	commented bool
}

func parseListed(line string) listed {
	line = strings.TrimSpace(line)
	name, rest := sysconf.CutWord(strings.TrimLeft(line, "#;"))
	commented := strings.IndexAny(line, "#;") == 0
	if commented && rest != "" {
		return listed{}
	}
	return listed{canonical(name), commented}
}

func readListed(env *minion.Env) (*sysconf.Table[listed], error) {
	if sysconf.HasSystemd(env.View()) {
		return sysconf.Read(env, "/etc/modules-load.d/salt_managed.conf", parseListed)
	}
	return sysconf.Read(env, "/etc/modules", parseListed)
}

// shipped is the name of a module in one of the kernel's indexes.
type shipped string

func parseShipped(line string) shipped {
	file, _, _ := strings.Cut(line, ":")
	name, _, _ := strings.Cut(path.Base(file), ".")
	return shipped(canonical(name))
}

func readIndex(env *minion.Env, index string) (*sysconf.Table[shipped], error) {
	release, err := host.ReadFile(env.View(), "/proc/sys/kernel/osrelease")
	if err != nil {
		return nil, err
	}
	return sysconf.Read(env, host.Path("/lib/modules").Join(strings.TrimSpace(string(release))).Join(index), parseShipped)
}

// Module is how one module stands.
type Module struct {
	Name string
	// Builtin modules are part of the kernel, and never show as Loaded.
	Loaded, Builtin, Persistent bool

	env *minion.Env
}

// Find describes a module.
func Find(env *minion.Env, name string) (Module, error) {
	m := Module{Name: name, env: env}
	if err := sysconf.OneWord("a module's name", name); err != nil {
		return m, err
	}
	running, err := readLoaded(env)
	if err != nil {
		return m, err
	}
	atBoot, err := readListed(env)
	if err != nil {
		return m, err
	}
	name = canonical(name)
	m.Loaded = running.Index(func(l *loaded) bool { return l.name == name }) >= 0
	m.Persistent = atBoot.Index(m.isListed(false)) >= 0
	if !m.Loaded {
		m.Builtin, _, err = m.lookUp("modules.builtin")
	}
	return m, err
}

func (m Module) isListed(commented bool) func(*listed) bool {
	wanted := listed{canonical(m.Name), commented}
	return func(l *listed) bool { return *l == wanted }
}

func (m Module) lookUp(index string) (found, indexed bool, err error) {
	table, err := readIndex(m.env, index)
	if err != nil {
		return false, false, err
	}
	name := shipped(canonical(m.Name))
	return table.Index(func(s *shipped) bool { return *s == name }) >= 0, table.Exists(), nil
}

// CheckAvailable fails if the kernel's index lacks the module. Without an index, modprobe decides.
func (m Module) CheckAvailable() error {
	if m.Loaded || m.Builtin {
		return nil
	}
	found, indexed, err := m.lookUp("modules.dep")
	if indexed && !found {
		return host.Missing("Kernel module %s is unavailable", m.Name)
	}
	return err
}

// Load loads the module, and returns the names that this changed: its own, and those of its dependencies.
func (m Module) Load(ctx context.Context, h host.Host, persist bool) (changed []string, err error) {
	if !m.Loaded && !m.Builtin {
		changed, err = m.run(ctx, h, "modprobe", func(t *sysconf.Table[loaded]) { t.Append(canonical(m.Name) + " 0 0 - Live 0x0") })
	}
	if err != nil || !persist {
		return changed, err
	}
	return m.editList(h, changed, func(t *sysconf.Table[listed]) {
		switch i := t.Index(m.isListed(true)); {
		case t.Index(m.isListed(false)) >= 0:
		case i >= 0:
			t.Splice(i, i+1, m.Name)
		default:
			t.Append(m.Name)
		}
	})
}

// Unload is the opposite of Load. With comment, the module's line at boot becomes a comment.
func (m Module) Unload(ctx context.Context, h host.Host, persist, comment bool) (changed []string, err error) {
	if m.Loaded {
		if err := m.checkUnused(h); err != nil {
			return nil, err
		}
		changed, err = m.run(ctx, h, "rmmod", func(t *sysconf.Table[loaded]) {
			t.Delete(func(l *loaded) bool { return l.name == canonical(m.Name) })
		})
	}
	if err != nil || !persist {
		return changed, err
	}
	return m.editList(h, changed, func(t *sysconf.Table[listed]) {
		for i, line := range t.Lines {
			if comment && m.isListed(false)(&line.Entry) {
				t.Splice(i, i+1, "#"+line.Text)
			}
		}
		t.Delete(m.isListed(false))
	})
}

// checkUnused fails, as rmmod would, while a loaded module rests on this one.
func (m Module) checkUnused(h host.Host) error {
	table, err := readLoaded(m.env.On(h))
	if err != nil {
		return err
	}
	names := namesOf(table)
	for _, own := range table.Select(func(l *loaded) bool { return l.name == canonical(m.Name) }) {
		for user := range strings.SplitSeq(own.users, ",") {
			if slices.Contains(names, user) {
				return fmt.Errorf("the kernel module %s is in use by %s", m.Name, user)
			}
		}
	}
	return nil
}

func (m Module) editList(h host.Host, changed []string, edit func(*sysconf.Table[listed])) ([]string, error) {
	table, err := readListed(m.env.On(h))
	if err != nil {
		return changed, err
	}
	edit(table)
	if err := table.SaveWithParents(h); err != nil {
		return changed, err
	}
	if table.Edited() && !slices.Contains(changed, canonical(m.Name)) {
		changed = append(changed, canonical(m.Name))
	}
	return changed, nil
}

// run starts a program on the module, and returns the modules that came or went.
func (m Module) run(ctx context.Context, h host.Host, program string, foresee func(*sysconf.Table[loaded])) ([]string, error) {
	table, err := readLoaded(m.env.On(h))
	if err != nil {
		return nil, err
	}
	before := namesOf(table)
	h.Keep(ctx, host.Thing{Kind: "kernel module", Name: canonical(m.Name)}, func() (host.Reversal, error) {
		return reversalOf(canonical(m.Name), before), nil
	})
	_, err = tool.RunOrForesee(ctx, h, host.Command{Argv: []string{program, "--", m.Name}}, func() error {
		foresee(table)
		return table.Save(h)
	})
	if err == nil {
		table, err = readLoaded(m.env.On(h))
	}
	if err != nil {
		return nil, err
	}
	after := namesOf(table)
	return slices.DeleteFunc(slices.Concat(before, after), func(name string) bool {
		return slices.Contains(before, name) && slices.Contains(after, name)
	}), nil
}

// reversalOf unloads with rmmod. modprobe --remove also takes idle dependencies that were there before: with
// br_netfilter it would take bridge, and so every bridge of the machine.
func reversalOf(name string, before []string) host.Reversal {
	program := "rmmod"
	if slices.Contains(before, name) {
		program = "modprobe"
	}
	reversal := host.Stepping(tool.Command("cat", "/proc/modules"), tool.Command(program, "--", name))
	reversal.Pick = "(?m)^" + regexp.QuoteMeta(name) + " "
	return reversal
}

func namesOf(table *sysconf.Table[loaded]) (names []string) {
	for _, line := range table.Lines {
		names = append(names, line.Entry.name)
	}
	slices.Sort(names)
	return names
}
