package selinux

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// Rules and booleans are taken back one by one, since semanage cannot import all that it has. Its export lacks users and
// <<none>>, has a boolean's running value for the lasting one, and adds a rule that may only be modified.

// rebuilding is a command that changes the policy, and so must be let end.
func rebuilding(argv ...string) host.Command {
	change := command(argv...)
	change.Uninterruptible = true
	return change
}

// reverseRule gives the machine its own rule back, which has the options old, or removes it if old is nil.
func reverseRule(look host.Command, pick, kind string, old, key []string) host.Reversal {
	semanage := func(verb string) host.Command {
		return rebuilding(slices.Concat([]string{"semanage", kind, verb}, old, key)...)
	}
	reversal := host.Stepping(look, semanage("--delete"))
	if old != nil {
		// Adding fails where the rule is still there, or overrides the distribution's.
		reversal.Back = host.Running(semanage("--add"), semanage("--modify"))
		reversal.Back[0].MayFail = true
	}
	reversal.Pick = pick
	return reversal
}

func (r FileRule) keep(ctx context.Context, h host.Host) {
	h.Keep(ctx, FileRules().Thing(r.Name()), func() (host.Reversal, error) {
		look := command("semanage", "fcontext", "--list", "--locallist", "--noheading")
		listing, err := tool.Ask(ctx, h, look)
		var old []string
		if label, isOwn := parseFileRules(listing)[r.Name()]; isOwn {
			old = FileRule{Type: Name(label.Type), User: Name(label.User), Level: label.Level}.options()
		}
		pick := "(?m)^" + regexp.QuoteMeta(r.Pattern) + " +" + fileKinds()[r.Kind] + " .*"
		return reverseRule(look, pick, "fcontext", old, []string{"--ftype=" + r.Kind, "--", r.Pattern}), err
	})
}

func (r PortRule) keep(ctx context.Context, h host.Host) {
	h.Keep(ctx, Ports().Thing(r.Name()), func() (host.Reversal, error) {
		look := command("semanage", "port", "--extract")
		listing, err := tool.Ask(ctx, h, look)
		protocol, ports, _ := strings.Cut(r.Name(), "/")
		pick := `(?m)-t (\S+)(?: -r '(.*)')? -p ` + protocol + " " + ports + "$"
		var old []string
		if match := regexp.MustCompile(pick).FindStringSubmatch(listing); match != nil {
			old = FileRule{Type: Name(match[1]), Level: match[2]}.options()
		}
		return reverseRule(look, pick, "port", old, []string{"--proto=" + protocol, ports}), err
	})
}

func (s Switching) keep(ctx context.Context, h host.Host) {
	names := slices.Sorted(maps.Keys(s.Old))
	h.Keep(ctx, Booleans().Thing(strings.Join(names, ", ")), func() (host.Reversal, error) {
		lasting := []string{"setsebool", "-P"}
		running := []string{"setsebool"}
		var patterns []string
		for _, name := range names {
			lasting = append(lasting, name+"="+OnOff(s.Old[name].Default))
			running = append(running, name+"="+OnOff(s.Old[name].State))
			patterns = append(patterns, regexp.QuoteMeta(name))
		}
		var back []host.Command
		if s.persist {
			back = append(back, rebuilding(lasting...))
		}
		if Running(h) != Disabled {
			back = append(back, command(running...))
		}
		reversal := host.Stepping(command("semanage", "boolean", "--list", "--noheading"), back...)
		reversal.Pick = "(?m)^(?:" + strings.Join(patterns, "|") + `) +\(.*?\)`
		return reversal, nil
	})
}

func keepDisabledModules(ctx context.Context, h host.Host) {
	h.Keep(ctx, host.Thing{Kind: "SELinux", Name: "module settings"}, func() (host.Reversal, error) {
		extract := command("semanage", "module", "--extract")
		old, err := tool.Ask(ctx, h, extract)
		restore := rebuilding("semanage", "import")
		restore.Stdin = "module -D\n"
		for line := range strings.Lines(old) {
			restore.Stdin += strings.TrimSpace(line) + "\n"
		}
		return host.Reversal{Look: host.Asking(extract), Back: host.Running(restore)}, err
	})
}

func keepMode(ctx context.Context, h host.Host, old Mode) {
	h.Keep(ctx, host.Thing{Kind: "SELinux", Name: "mode"}, func() (host.Reversal, error) {
		return host.Stepping(command("getenforce"), command("setenforce", string(old))), nil
	})
}
