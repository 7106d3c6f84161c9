package selinux

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// keepCustomisations keeps the lasting booleans, ports, file contexts or disabled modules that a command is about.
func keepCustomisations(ctx context.Context, h host.Host, argv []string) {
	kind := cmp.Or(map[string]string{"setsebool": "boolean", "semodule": "module"}[argv[0]], argv[1])
	h.Keep(ctx, host.Thing{Kind: "SELinux", Name: kind + " settings"}, func() (host.Reversal, error) {
		extract := command("semanage", kind, "--extract")
		old, err := tool.Ask(ctx, h, extract)
		restore := command("semanage", "import")
		restore.Stdin = kind + " -D\n"
		for line := range strings.Lines(old) {
			restore.Stdin += strings.TrimSpace(line) + "\n"
		}
		restore.Uninterruptible = true
		return host.Reversal{Look: host.Asking(extract), Back: host.Running(restore)}, err
	})
}

// keep is for the values until the next boot, which semanage does not export.
func (s Switching) keep(ctx context.Context, h host.Host) {
	for _, name := range slices.Sorted(maps.Keys(s.Old)) {
		h.Keep(ctx, Booleans().Thing(name), func() (host.Reversal, error) {
			reversal := host.Stepping(command("getsebool", name), command("setsebool", name+"="+OnOff(s.Old[name].State)))
			reversal.Look.MayFail = true // while SELinux is disabled
			return reversal, nil
		})
	}
}

func keepMode(ctx context.Context, h host.Host, old Mode) {
	h.Keep(ctx, host.Thing{Kind: "SELinux", Name: "mode"}, func() (host.Reversal, error) {
		return host.Stepping(command("getenforce"), command("setenforce", string(old))), nil
	})
}
