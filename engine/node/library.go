package node

import (
	"gosalt/modules"
	archivefunctions "gosalt/modules/archive"
	cmdfunctions "gosalt/modules/cmd"
	configfunctions "gosalt/modules/config"
	cpfunctions "gosalt/modules/cp"
	debconffunctions "gosalt/modules/debconf"
	filefunctions "gosalt/modules/file"
	grainsfunctions "gosalt/modules/grains"
	groupfunctions "gosalt/modules/group"
	hashutilfunctions "gosalt/modules/hashutil"
	logfunctions "gosalt/modules/log"
	minefunctions "gosalt/modules/mine"
	pillarfunctions "gosalt/modules/pillar"
	pkgfunctions "gosalt/modules/pkg"
	servicefunctions "gosalt/modules/service"
	shadowfunctions "gosalt/modules/shadow"
	testfunctions "gosalt/modules/test"
	userfunctions "gosalt/modules/user"
	"gosalt/states"
	archivestates "gosalt/states/archive"
	cmdstates "gosalt/states/cmd"
	debconfstates "gosalt/states/debconf"
	filestates "gosalt/states/file"
	groupstates "gosalt/states/group"
	pkgstates "gosalt/states/pkg"
	pkgrepostates "gosalt/states/pkgrepo"
	servicestates "gosalt/states/service"
	teststates "gosalt/states/test"
	userstates "gosalt/states/user"
	x509states "gosalt/states/x509"
)

// stateFamilies lists every state function, a family to a line, in alphabetical order.
func stateFamilies() [][]states.Definition {
	return [][]states.Definition{
		archivestates.States(),
		cmdstates.States(),
		debconfstates.States(),
		filestates.States(),
		groupstates.States(),
		pkgrepostates.States(),
		pkgstates.States(),
		servicestates.States(),
		teststates.States(),
		userstates.States(),
		x509states.States(),
	}
}

// functionFamilies lists every execution function that stands below the engine, likewise.
func functionFamilies() [][]modules.Definition {
	return [][]modules.Definition{
		archivefunctions.Functions(),
		cmdfunctions.Functions(),
		configfunctions.Functions(),
		cpfunctions.Functions(),
		debconffunctions.Functions(),
		filefunctions.Functions(),
		grainsfunctions.Functions(),
		groupfunctions.Functions(),
		hashutilfunctions.Functions(),
		logfunctions.Functions(),
		minefunctions.Functions(),
		pillarfunctions.Functions(),
		pkgfunctions.Functions(),
		servicefunctions.Functions(),
		shadowfunctions.Functions(),
		testfunctions.Functions(),
		userfunctions.Functions(),
	}
}
