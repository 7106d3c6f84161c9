// Package all lists the families of execution functions that stand below the engine.
package all

import (
	"slices"

	"gosalt/modules"
	"gosalt/modules/acl"
	"gosalt/modules/aliases"
	"gosalt/modules/alternatives"
	"gosalt/modules/apache"
	"gosalt/modules/archive"
	"gosalt/modules/augeas"
	"gosalt/modules/cmd"
	"gosalt/modules/config"
	"gosalt/modules/cp"
	"gosalt/modules/cron"
	"gosalt/modules/data"
	"gosalt/modules/debconf"
	"gosalt/modules/defaults"
	"gosalt/modules/disk"
	"gosalt/modules/dns"
	"gosalt/modules/docker"
	"gosalt/modules/environ"
	"gosalt/modules/etcd"
	"gosalt/modules/event"
	"gosalt/modules/file"
	"gosalt/modules/firewalld"
	"gosalt/modules/gem"
	"gosalt/modules/git"
	"gosalt/modules/gpg"
	"gosalt/modules/grains"
	"gosalt/modules/group"
	"gosalt/modules/haproxy"
	"gosalt/modules/hashutil"
	"gosalt/modules/hosts"
	"gosalt/modules/http"
	"gosalt/modules/ini"
	"gosalt/modules/ipset"
	"gosalt/modules/iptables"
	"gosalt/modules/kmod"
	"gosalt/modules/locale"
	"gosalt/modules/log"
	"gosalt/modules/logrotate"
	"gosalt/modules/lvm"
	"gosalt/modules/match"
	"gosalt/modules/mine"
	"gosalt/modules/mount"
	"gosalt/modules/mysql"
	"gosalt/modules/network"
	"gosalt/modules/nftables"
	"gosalt/modules/nginx"
	"gosalt/modules/npm"
	"gosalt/modules/pillar"
	"gosalt/modules/pip"
	"gosalt/modules/pkg"
	"gosalt/modules/postgres"
	"gosalt/modules/rabbitmq"
	"gosalt/modules/random"
	"gosalt/modules/redis"
	"gosalt/modules/runner"
	"gosalt/modules/saltutil"
	"gosalt/modules/schedule"
	"gosalt/modules/selinux"
	"gosalt/modules/service"
	"gosalt/modules/shadow"
	"gosalt/modules/slsutil"
	"gosalt/modules/ssh"
	"gosalt/modules/status"
	"gosalt/modules/sysctl"
	"gosalt/modules/sysfs"
	"gosalt/modules/system"
	"gosalt/modules/test"
	"gosalt/modules/timezone"
	"gosalt/modules/user"
	"gosalt/modules/vault"
	"gosalt/modules/webutil"
	"gosalt/modules/x509"
)

// Functions has a family to a line, in alphabetical order.
func Functions() []modules.Definition {
	return slices.Concat(
		acl.Functions(),
		aliases.Functions(),
		alternatives.Functions(),
		apache.Functions(),
		archive.Functions(),
		augeas.Functions(),
		modules.Telling(modules.Answers, cmd.Functions()),
		config.Functions(),
		cp.Functions(),
		cron.Functions(),
		data.Functions(),
		debconf.Functions(),
		defaults.Functions(),
		disk.Functions(),
		modules.Telling(modules.Facts, dns.Functions()),
		docker.Functions(),
		environ.Functions(),
		etcd.Functions(),
		event.Functions(),
		file.Functions(),
		firewalld.Functions(),
		gem.Functions(),
		git.Functions(),
		gpg.Functions(),
		modules.Telling(modules.Facts, grains.Functions(), "grains.get", "grains.item", "grains.items"),
		modules.Telling(modules.Facts, group.Functions()),
		haproxy.Functions(),
		hashutil.Functions(),
		hosts.Functions(),
		http.Functions(),
		ini.Functions(),
		ipset.Functions(),
		iptables.Functions(),
		kmod.Functions(),
		locale.Functions(),
		log.Functions(),
		logrotate.Functions(),
		lvm.Functions(),
		match.Functions(),
		modules.Telling(modules.Answers, mine.Functions()),
		modules.Telling(modules.Facts, mount.Functions()),
		mysql.Functions(),
		modules.Telling(modules.Facts, network.Functions()),
		nftables.Functions(),
		nginx.Functions(),
		npm.Functions(),
		pillar.Functions(),
		pip.Functions(),
		modules.Telling(modules.Facts, pkg.Functions()),
		postgres.Functions(),
		rabbitmq.Functions(),
		random.Functions(),
		redis.Functions(),
		modules.Telling(modules.Answers, runner.Functions()),
		saltutil.Functions(),
		schedule.Functions(),
		selinux.Functions(),
		modules.Telling(modules.Facts, service.Functions()),
		shadow.Functions(),
		slsutil.Functions(),
		ssh.Functions(),
		status.Functions(),
		sysctl.Functions(),
		sysfs.Functions(),
		system.Functions(),
		test.Functions(),
		timezone.Functions(),
		modules.Telling(modules.Facts, user.Functions()),
		vault.Functions(),
		webutil.Functions(),
		x509.Functions(),
	)
}
