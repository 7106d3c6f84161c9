// Package pip holds the states that keep Python packages.
package pip

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[Installed]("pip.installed", "Installs Python packages that are missing or have the wrong version."),
		states.Define[Removed]("pip.removed", "Uninstalls Python packages."),
		states.Define[UpToDate]("pip.uptodate", "Upgrades every Python package of an environment."),
	}
}
