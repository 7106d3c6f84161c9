// Package pkg holds the functions that read and change packages and their repositories, on apt, dnf and zypper.
package pkg

import (
	"gosalt/modules"
	"gosalt/modules/pkg/repo"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[InstalledVersion]("pkg.version", "Returns the installed version of a package, or nothing; for several names or a glob, a mapping."),
		modules.Define[VersionCmp]("pkg.version_cmp", "Compares two versions as the machine's package manager does, giving -1, 0 or 1."),
		modules.Define[VersionCompare]("pkg_resource.version_compare", "Tells whether two versions stand in a relation, such as >=."),
		modules.Define[Owner]("pkg.owner", "Returns the package that a file belongs to, or nothing; for several files, a mapping."),
		modules.Define[Which]("pkg.which", "Returns the package that one file belongs to, or nothing."),
		modules.Define[InfoInstalled]("pkg.info_installed", "Describes installed packages."),
		modules.Define[ListPkgs]("pkg.list_pkgs", "Maps the installed packages to their versions."),
		modules.Define[LatestVersion]("pkg.latest_version", "Returns the version that a package would be installed or upgraded to, or nothing."),
		modules.Define[LatestVersion]("pkg.available_version", "Another name for pkg.latest_version."),
		modules.Define[UpgradeAvailable]("pkg.upgrade_available", "Tells whether a newer version of a package can be installed."),
		modules.Define[ListRepoPkgs]("pkg.list_repo_pkgs", "Maps the named packages to the versions that repositories offer."),
		modules.Define[ListUpgrades]("pkg.list_upgrades", "Maps the packages that can be upgraded to their new versions."),
		modules.Define[NormalizeName]("pkg.normalize_name", "Drops the machine's own architecture from a package's name."),
		modules.Define[RefreshDB]("pkg.refresh_db", "Fetches the package lists."),
		modules.Define[Install]("pkg.install", "Installs or upgrades packages, and returns what changed."),
		modules.Define[Remove]("pkg.remove", "Removes packages, and returns what changed."),
		modules.Define[Purge]("pkg.purge", "Removes packages with their configuration files, and returns what changed."),
		modules.Define[upgradeCall]("pkg.upgrade", "Upgrades all packages, and returns what changed."),
		modules.Define[Autoremove]("pkg.autoremove", "Removes the dependencies that nothing needs any more."),
		modules.Define[Hold]("pkg.hold", "Keeps packages at their versions."),
		modules.Define[Unhold]("pkg.unhold", "Lets held packages change again."),
		modules.Define[ListHolds]("pkg.list_holds", "Lists the held packages."),
		modules.Define[repo.List]("pkg.list_repos", "Describes all repositories: by URI on apt, and by ID on dnf and zypper."),
		modules.Define[repo.Get]("pkg.get_repo", "Describes one repository, or returns an empty mapping."),
		modules.Define[repo.Repository]("pkg.mod_repo", "Adds or changes a repository."),
		modules.Define[repo.Removal]("pkg.del_repo", "Removes a repository."),
	}
}
