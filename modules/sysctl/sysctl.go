// Package sysctl reads and sets kernel parameters, now and for later boots.
package sysctl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/modules/kit/sysconf"
)

const root host.Path = "/proc/sys"

// swapSeparators turns a name into a path, and back: a slash in a name is a dot in a path, as in eth0/100.
func swapSeparators(text string) string {
	return strings.Map(func(c rune) rune {
		switch c {
		case '.':
			return '/'
		case '/':
			return '.'
		}
		return c
	}, text)
}

// dotted returns a name with dots. As sysctl.d(5) says, one whose first separator is a slash is a path.
func dotted(name string) string {
	if i := strings.IndexAny(name, "./"); i >= 0 && name[i] == '/' {
		return swapSeparators(name)
	}
	return name
}

func pathOf(name string) (host.Path, error) {
	relative := swapSeparators(dotted(name))
	if !fs.ValidPath(relative) || strings.Contains(name, "=") {
		return "", fmt.Errorf("%q is not the name of a kernel parameter", name)
	}
	return root.Join(relative), sysconf.OneWord("a parameter's name", name)
}

func get(view host.View, name string) (string, error) {
	path, err := pathOf(name)
	if err != nil {
		return "", err
	}
	text, err := host.ReadFile(view, path)
	if errors.Is(err, fs.ErrNotExist) {
		err = host.Missing("sysctl %s does not exist", name)
	}
	return strings.TrimRight(string(text), "\n"), err
}

// sameValue ignores spacing, and the base of numbers, which the kernel prints in decimal.
func sameValue(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), func(a, b string) bool {
		first, errA := strconv.ParseInt(a, 0, 64)
		second, errB := strconv.ParseInt(b, 0, 64)
		return a == b || errA == nil && errB == nil && first == second
	})
}

// isShownAs compares with what the kernel prints, which sorts a list of ports and joins its neighbours.
func (s Setting) isShownAs(current string) bool {
	if strings.HasSuffix(s.Name, "ip_local_reserved_ports") {
		if wanted := portsOf(s.Value); wanted != nil {
			return maps.Equal(wanted, portsOf(current))
		}
	}
	numbers := strings.Fields(current)
	given := len(strings.Fields(s.Value))
	if given > 0 && given < len(numbers) && isNumbers(current) { // the kernel keeps those that are left out
		current = strings.Join(numbers[:given], " ")
	}
	return sameValue(current, s.Value)
}

// portsOf returns nil for what is no list such as 80,8000-8010.
func portsOf(list string) map[uint64]bool {
	ports := map[uint64]bool{}
	for item := range strings.SplitSeq(list, ",") {
		from, to, _ := strings.Cut(strings.TrimSpace(item), "-")
		first, firstErr := strconv.ParseUint(from, 0, 16)
		last, lastErr := strconv.ParseUint(cmp.Or(to, from), 0, 16)
		if firstErr != nil || lastErr != nil || first > last {
			return nil
		}
		for port := first; port <= last; port++ {
			ports[port] = true
		}
	}
	return ports
}

// Setting is a parameter with its value.
type Setting struct {
	Name  string `salt:"name,required" doc:"The parameter, such as net.ipv4.ip_forward."`
	Value string `salt:"value,required" doc:"Its value."`
}

func (s Setting) Validate() error {
	_, err := pathOf(s.Name)
	return cmp.Or(err, sysconf.OneLine("a parameter's value", s.Value))
}

func (s Setting) assign(ctx context.Context, h host.Host) error {
	path, err := pathOf(s.Name)
	if err != nil {
		return err
	}
	if !h.RunMode().IsReal() {
		// On a real host the kernel judges, and its bounds may have widened.
		if err := s.checkValue(h); err != nil {
			return err
		}
	}
	switch info, err := h.Stat(path); {
	case err == nil && (info.Kind != host.File || info.Mode&0o222 == 0):
		return fmt.Errorf("sysctl %s is no parameter that can be written", s.Name)
	case err == nil:
		return h.PutFile(path, host.Bytes(s.Value+"\n"), host.Attrs{})
	case sysconf.HasKernel(h):
		return host.Missing("sysctl %s does not exist", s.Name)
	}
	command := host.Command{Argv: []string{"sysctl", "-w", s.Name + "=" + s.Value}, Foreseen: true}
	_, err = tool.RunOrForesee(ctx, h, command, func() error { return sysconf.Put(h, path, s.Value+"\n") })
	return err
}

func parseSetting(line string) Setting {
	name, text, ok := strings.Cut(strings.TrimSpace(line), "=")
	if !ok || strings.HasPrefix(name, "#") || strings.HasPrefix(name, ";") {
		return Setting{}
	}
	return Setting{dotted(strings.TrimPrefix(strings.TrimSpace(name), "-")), strings.TrimSpace(text)}
}

func defaultConfig(view host.FileView) host.Path {
	if sysconf.HasSystemd(view) {
		return "/etc/sysctl.d/99-salt.conf"
	}
	return "/etc/sysctl.conf"
}

// Persistent is a setting that a file keeps for later boots.
type Persistent struct {
	Setting
	Config host.Path `salt:"config" doc:"The file that keeps it; by default /etc/sysctl.d/99-salt.conf, or /etc/sysctl.conf without systemd."`
}

// Plan returns the function that makes the setting hold, or nil if it does.
func (p Persistent) Plan(env *minion.Env) (func(context.Context, host.Host) error, error) {
	table, err := p.edit(env)
	if err != nil {
		return nil, err
	}
	// One that is missing or only for writing is left to the assignment.
	current, err := get(env.View(), p.Name)
	live := err == nil && p.isShownAs(current)
	if live && !table.Edited() {
		return nil, nil
	}
	return func(ctx context.Context, h host.Host) error {
		// The kernel goes first, so that a value which it refuses is not kept for the next boot.
		if !live {
			if err := p.assign(ctx, h); err != nil {
				return fmt.Errorf("cannot set %s to %s: %w", p.Name, p.Value, err)
			}
		}
		return table.SaveWithParents(h)
	}, nil
}

func (p Persistent) read(env *minion.Env) (*sysconf.Table[Setting], error) {
	if p.Config == "" {
		p.Config = defaultConfig(env.View())
	}
	return sysconf.Read(env, p.Config, parseSetting)
}

// IsListed reports whether the file sets the parameter, to any value.
func (p Persistent) IsListed(env *minion.Env) (bool, error) {
	table, err := p.read(env)
	if err != nil {
		return false, err
	}
	return table.Index(func(listed *Setting) bool { return listed.Name == dotted(p.Name) }) >= 0, nil
}

func (p Persistent) edit(env *minion.Env) (*sysconf.Table[Setting], error) {
	table, err := p.read(env)
	if err != nil {
		return nil, err
	}
	if !table.Exists() {
		table.Append("#", "# Kernel sysctl configuration", "#")
	}
	name := dotted(p.Name)
	found := false
	for i, line := range table.Lines {
		if line.Entry.Name == name {
			found = true
			if !sameValue(line.Entry.Value, p.Value) {
				table.Splice(i, i+1, p.Name+" = "+p.Value)
			}
		}
	}
	if !found {
		table.Append(p.Name + " = " + p.Value)
	}
	return table, nil
}
