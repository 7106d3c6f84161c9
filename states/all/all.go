// Package all lists the families of states.
package all

import (
	"slices"

	"gosalt/states"
	"gosalt/states/alternatives"
	"gosalt/states/apache"
	"gosalt/states/archive"
	"gosalt/states/cmd"
	"gosalt/states/cron"
	"gosalt/states/debconf"
	"gosalt/states/environ"
	"gosalt/states/etcd"
	"gosalt/states/file"
	"gosalt/states/git"
	"gosalt/states/grains"
	"gosalt/states/group"
	"gosalt/states/hosts"
	"gosalt/states/http"
	"gosalt/states/ini"
	"gosalt/states/k8s"
	"gosalt/states/kmod"
	"gosalt/states/locale"
	"gosalt/states/module"
	"gosalt/states/mount"
	"gosalt/states/pip"
	"gosalt/states/pkg"
	"gosalt/states/pkgrepo"
	"gosalt/states/service"
	"gosalt/states/ssh"
	"gosalt/states/sysctl"
	"gosalt/states/test"
	"gosalt/states/timezone"
	"gosalt/states/user"
	"gosalt/states/virtualenv"
	"gosalt/states/x509"
)

// States has a family to a line, in alphabetical order.
func States() []states.Definition {
	return slices.Concat(
		alternatives.States(),
		apache.States(),
		archive.States(),
		cmd.States(),
		cron.States(),
		debconf.States(),
		environ.States(),
		etcd.States(),
		file.States(),
		git.States(),
		grains.States(),
		group.States(),
		hosts.States(),
		http.States(),
		ini.States(),
		k8s.States(),
		kmod.States(),
		locale.States(),
		module.States(),
		mount.States(),
		pip.States(),
		pkgrepo.States(),
		pkg.States(),
		service.States(),
		ssh.States(),
		sysctl.States(),
		test.States(),
		timezone.States(),
		user.States(),
		virtualenv.States(),
		x509.States(),
	)
}
