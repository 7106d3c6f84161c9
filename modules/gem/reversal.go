package gem

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// reverseGem leaves the gems that came along as dependencies.
func (r Ruby) reverseGem(_ context.Context, _ *minion.Env, h host.Host, change record.Change[Gem]) (host.Reversal, error) {
	look := r.command(h, "list", "--local", "--exact", change.Name)
	old := cmp.Or(change.Old, &Gem{})
	own := slices.DeleteFunc(slices.Clone(old.Versions), func(version string) bool { return version == old.Default })
	if change.New == nil {
		reversal := host.Stepping(look)
		for _, version := range own {
			install := r.command(h, "install", "--no-document", "--ignore-dependencies", "--version="+version, change.Name)
			reversal.Back = append(reversal.Back, host.Asking(install))
		}
		return reversal, nil
	}
	others := []string{">= 0.a"}
	for _, version := range old.Versions {
		others = append(others, "!= "+version)
	}
	remove := r.command(h, "uninstall", "--all", "--executables", "--abort-on-dependent", "--version="+strings.Join(others, ", "), change.Name)
	return host.Stepping(look, remove), nil
}
