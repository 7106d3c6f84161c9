package node

import (
	"gosalt/modules"
	archivefunctions "gosalt/modules/archive"
	cmdfunctions "gosalt/modules/cmd"
	cpfunctions "gosalt/modules/cp"
	filefunctions "gosalt/modules/file"
	grainsfunctions "gosalt/modules/grains"
	pillarfunctions "gosalt/modules/pillar"
	testfunctions "gosalt/modules/test"
	"gosalt/states"
	archivestates "gosalt/states/archive"
	cmdstates "gosalt/states/cmd"
	filestates "gosalt/states/file"
	teststates "gosalt/states/test"
)

// stateFamilies lists every state function, a family to a line, in alphabetical order.
func stateFamilies() [][]states.Definition {
	return [][]states.Definition{
		archivestates.States(),
		cmdstates.States(),
		filestates.States(),
		teststates.States(),
	}
}

// functionFamilies lists every execution function that stands below the engine, likewise.
func functionFamilies() [][]modules.Definition {
	return [][]modules.Definition{
		archivefunctions.Functions(),
		cmdfunctions.Functions(),
		cpfunctions.Functions(),
		filefunctions.Functions(),
		grainsfunctions.Functions(),
		pillarfunctions.Functions(),
		testfunctions.Functions(),
	}
}
