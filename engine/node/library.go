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
	filefunctions "gosalt/modules/file"
	grainsfunctions "gosalt/modules/grains"
	groupfunctions "gosalt/modules/group"
	hashutilfunctions "gosalt/modules/hashutil"
	hostsfunctions "gosalt/modules/hosts"
	inifunctions "gosalt/modules/ini"
	logfunctions "gosalt/modules/log"
	minefunctions "gosalt/modules/mine"
	pillarfunctions "gosalt/modules/pillar"
	pkgfunctions "gosalt/modules/pkg"
	servicefunctions "gosalt/modules/service"
	shadowfunctions "gosalt/modules/shadow"
	sysctlfunctions "gosalt/modules/sysctl"
	testfunctions "gosalt/modules/test"
	userfunctions "gosalt/modules/user"
	"gosalt/states"
	alternativesstates "gosalt/states/alternatives"
	archivestates "gosalt/states/archive"
	cmdstates "gosalt/states/cmd"
	cronstates "gosalt/states/cron"
	debconfstates "gosalt/states/debconf"
	filestates "gosalt/states/file"
	groupstates "gosalt/states/group"
	hostsstates "gosalt/states/hosts"
	inistates "gosalt/states/ini"
	pkgstates "gosalt/states/pkg"
	pkgrepostates "gosalt/states/pkgrepo"
	servicestates "gosalt/states/service"
	sysctlstates "gosalt/states/sysctl"
	teststates "gosalt/states/test"
	userstates "gosalt/states/user"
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
		filestates.States(),
		groupstates.States(),
		hostsstates.States(),
		inistates.States(),
		pkgrepostates.States(),
		pkgstates.States(),
		servicestates.States(),
		sysctlstates.States(),
		teststates.States(),
		userstates.States(),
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
		filefunctions.Functions(),
		grainsfunctions.Functions(),
		groupfunctions.Functions(),
		hashutilfunctions.Functions(),
		hostsfunctions.Functions(),
		inifunctions.Functions(),
		logfunctions.Functions(),
		minefunctions.Functions(),
		pillarfunctions.Functions(),
		pkgfunctions.Functions(),
		servicefunctions.Functions(),
		shadowfunctions.Functions(),
		sysctlfunctions.Functions(),
		testfunctions.Functions(),
		userfunctions.Functions(),
	}
}
