package node

import (
	"gosalt/modules"
	alternativesfunctions "gosalt/modules/alternatives"
	archivefunctions "gosalt/modules/archive"
	cmdfunctions "gosalt/modules/cmd"
	configfunctions "gosalt/modules/config"
	cpfunctions "gosalt/modules/cp"
	cronfunctions "gosalt/modules/cron"
	debconffunctions "gosalt/modules/debconf"
	defaultsfunctions "gosalt/modules/defaults"
	dnsfunctions "gosalt/modules/dns"
	environfunctions "gosalt/modules/environ"
	etcdfunctions "gosalt/modules/etcd"
	filefunctions "gosalt/modules/file"
	gitfunctions "gosalt/modules/git"
	grainsfunctions "gosalt/modules/grains"
	groupfunctions "gosalt/modules/group"
	hashutilfunctions "gosalt/modules/hashutil"
	hostsfunctions "gosalt/modules/hosts"
	httpfunctions "gosalt/modules/http"
	inifunctions "gosalt/modules/ini"
	kmodfunctions "gosalt/modules/kmod"
	localefunctions "gosalt/modules/locale"
	logfunctions "gosalt/modules/log"
	matchfunctions "gosalt/modules/match"
	minefunctions "gosalt/modules/mine"
	mountfunctions "gosalt/modules/mount"
	networkfunctions "gosalt/modules/network"
	pillarfunctions "gosalt/modules/pillar"
	pipfunctions "gosalt/modules/pip"
	pkgfunctions "gosalt/modules/pkg"
	randomfunctions "gosalt/modules/random"
	saltutilfunctions "gosalt/modules/saltutil"
	servicefunctions "gosalt/modules/service"
	shadowfunctions "gosalt/modules/shadow"
	slsutilfunctions "gosalt/modules/slsutil"
	sshfunctions "gosalt/modules/ssh"
	statusfunctions "gosalt/modules/status"
	sysctlfunctions "gosalt/modules/sysctl"
	sysfsfunctions "gosalt/modules/sysfs"
	testfunctions "gosalt/modules/test"
	timezonefunctions "gosalt/modules/timezone"
	userfunctions "gosalt/modules/user"
	"gosalt/states"
	alternativesstates "gosalt/states/alternatives"
	archivestates "gosalt/states/archive"
	cmdstates "gosalt/states/cmd"
	cronstates "gosalt/states/cron"
	debconfstates "gosalt/states/debconf"
	environstates "gosalt/states/environ"
	etcdstates "gosalt/states/etcd"
	filestates "gosalt/states/file"
	gitstates "gosalt/states/git"
	grainsstates "gosalt/states/grains"
	groupstates "gosalt/states/group"
	hostsstates "gosalt/states/hosts"
	httpstates "gosalt/states/http"
	inistates "gosalt/states/ini"
	k8sstates "gosalt/states/k8s"
	kmodstates "gosalt/states/kmod"
	localestates "gosalt/states/locale"
	modulestates "gosalt/states/module"
	mountstates "gosalt/states/mount"
	pipstates "gosalt/states/pip"
	pkgstates "gosalt/states/pkg"
	pkgrepostates "gosalt/states/pkgrepo"
	servicestates "gosalt/states/service"
	sshstates "gosalt/states/ssh"
	sysctlstates "gosalt/states/sysctl"
	teststates "gosalt/states/test"
	timezonestates "gosalt/states/timezone"
	userstates "gosalt/states/user"
	virtualenvstates "gosalt/states/virtualenv"
	x509states "gosalt/states/x509"
)

// stateFamilies lists every state function, a family to a line, in alphabetical order.
func stateFamilies() [][]states.Definition {
	return [][]states.Definition{
		alternativesstates.States(),
		archivestates.States(),
		cmdstates.States(),
		cronstates.States(),
		debconfstates.States(),
		environstates.States(),
		etcdstates.States(),
		filestates.States(),
		gitstates.States(),
		grainsstates.States(),
		groupstates.States(),
		hostsstates.States(),
		httpstates.States(),
		inistates.States(),
		k8sstates.States(),
		kmodstates.States(),
		localestates.States(),
		modulestates.States(),
		mountstates.States(),
		pipstates.States(),
		pkgrepostates.States(),
		pkgstates.States(),
		servicestates.States(),
		sshstates.States(),
		sysctlstates.States(),
		teststates.States(),
		timezonestates.States(),
		userstates.States(),
		virtualenvstates.States(),
		x509states.States(),
	}
}

// functionFamilies lists every execution function that stands below the engine, likewise.
func functionFamilies() [][]modules.Definition {
	return [][]modules.Definition{
		alternativesfunctions.Functions(),
		archivefunctions.Functions(),
		cmdfunctions.Functions(),
		configfunctions.Functions(),
		cpfunctions.Functions(),
		cronfunctions.Functions(),
		debconffunctions.Functions(),
		defaultsfunctions.Functions(),
		dnsfunctions.Functions(),
		environfunctions.Functions(),
		etcdfunctions.Functions(),
		filefunctions.Functions(),
		gitfunctions.Functions(),
		grainsfunctions.Functions(),
		groupfunctions.Functions(),
		hashutilfunctions.Functions(),
		hostsfunctions.Functions(),
		httpfunctions.Functions(),
		inifunctions.Functions(),
		kmodfunctions.Functions(),
		localefunctions.Functions(),
		logfunctions.Functions(),
		matchfunctions.Functions(),
		minefunctions.Functions(),
		mountfunctions.Functions(),
		networkfunctions.Functions(),
		pillarfunctions.Functions(),
		pipfunctions.Functions(),
		pkgfunctions.Functions(),
		randomfunctions.Functions(),
		saltutilfunctions.Functions(),
		servicefunctions.Functions(),
		shadowfunctions.Functions(),
		slsutilfunctions.Functions(),
		sshfunctions.Functions(),
		statusfunctions.Functions(),
		sysctlfunctions.Functions(),
		sysfsfunctions.Functions(),
		testfunctions.Functions(),
		timezonefunctions.Functions(),
		userfunctions.Functions(),
	}
}
