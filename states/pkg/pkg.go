// Package pkg holds the states of packages, on apt, dnf and zypper.
package pkg

import (
	"strings"

	"gosalt/internal/host"
	"gosalt/modules/pkg"
	"gosalt/states"
)

func States() []states.Definition {
	return []states.Definition{
		states.Define[Installed]("pkg.installed", "Keeps packages installed. Package lists are refreshed once in a run, before the first installation."),
		states.Define[Latest]("pkg.latest", "Keeps packages at the newest version that the repositories offer."),
		states.Define[Removed]("pkg.removed", "Removes packages, and whatever depends on them."),
		states.Define[Purged]("pkg.purged", "Removes packages with their configuration files."),
		states.Define[Uptodate]("pkg.uptodate", "Upgrades all packages."),
		states.Define[Held]("pkg.held", "Keeps packages from being upgraded or removed."),
		states.Define[Unheld]("pkg.unheld", "Lets held packages change again."),
	}
}

func things(selection pkg.Selection) (owned []host.Thing) {
	specs, _ := selection.Specs(nil) // Plan reports a bad name
	for _, spec := range specs {
		owned = append(owned, host.Thing{Kind: host.PackageThing, Name: spec.Name})
	}
	return owned
}

// caveat qualifies a preview's "nothing to do".
func caveat(outdated bool) string {
	if outdated {
		return "\nThis goes by the present package lists, which a real run refreshes first."
	}
	return ""
}

func listed(names []string) string { return strings.Join(names, ", ") }
