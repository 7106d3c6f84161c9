// Package all lists the families of execution functions that stand below the engine.
package all

import (
	"slices"

	"gosalt/modules"
	"gosalt/modules/alternatives"
	"gosalt/modules/apache"
	"gosalt/modules/archive"
	"gosalt/modules/cmd"
	"gosalt/modules/config"
	"gosalt/modules/cp"
	"gosalt/modules/cron"
	"gosalt/modules/data"
	"gosalt/modules/debconf"
	"gosalt/modules/defaults"
	"gosalt/modules/dns"
	"gosalt/modules/environ"
	"gosalt/modules/etcd"
	"gosalt/modules/file"
	"gosalt/modules/git"
	"gosalt/modules/grains"
	"gosalt/modules/group"
	"gosalt/modules/hashutil"
	"gosalt/modules/hosts"
	"gosalt/modules/http"
	"gosalt/modules/ini"
	"gosalt/modules/kmod"
	"gosalt/modules/locale"
	"gosalt/modules/log"
	"gosalt/modules/match"
	"gosalt/modules/mine"
	"gosalt/modules/mount"
	"gosalt/modules/network"
	"gosalt/modules/pillar"
	"gosalt/modules/pip"
	"gosalt/modules/pkg"
	"gosalt/modules/random"
	"gosalt/modules/saltutil"
	"gosalt/modules/service"
	"gosalt/modules/shadow"
	"gosalt/modules/slsutil"
	"gosalt/modules/ssh"
	"gosalt/modules/status"
	"gosalt/modules/sysctl"
	"gosalt/modules/sysfs"
	"gosalt/modules/test"
	"gosalt/modules/timezone"
	"gosalt/modules/user"
)

// Functions has a family to a line, in alphabetical order.
func Functions() []modules.Definition {
	return slices.Concat(
		alternatives.Functions(),
		apache.Functions(),
		archive.Functions(),
		modules.Telling(modules.Answers, cmd.Functions()),
		config.Functions(),
		cp.Functions(),
		cron.Functions(),
		data.Functions(),
		debconf.Functions(),
		defaults.Functions(),
		modules.Telling(modules.Facts, dns.Functions()),
		environ.Functions(),
		etcd.Functions(),
		file.Functions(),
		git.Functions(),
		modules.Telling(modules.Facts, grains.Functions(), "grains.get", "grains.item", "grains.items"),
		modules.Telling(modules.Facts, group.Functions()),
		hashutil.Functions(),
		hosts.Functions(),
		http.Functions(),
		ini.Functions(),
		kmod.Functions(),
		locale.Functions(),
		log.Functions(),
		match.Functions(),
		modules.Telling(modules.Answers, mine.Functions()),
		modules.Telling(modules.Facts, mount.Functions()),
		modules.Telling(modules.Facts, network.Functions()),
		pillar.Functions(),
		pip.Functions(),
		modules.Telling(modules.Facts, pkg.Functions()),
		random.Functions(),
		saltutil.Functions(),
		modules.Telling(modules.Facts, service.Functions()),
		shadow.Functions(),
		slsutil.Functions(),
		ssh.Functions(),
		status.Functions(),
		sysctl.Functions(),
		sysfs.Functions(),
		test.Functions(),
		timezone.Functions(),
		modules.Telling(modules.Facts, user.Functions()),
	)
}
