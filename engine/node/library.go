package node

import (
	"gosalt/modules"
	cmdfunctions "gosalt/modules/cmd"
	grainsfunctions "gosalt/modules/grains"
	pillarfunctions "gosalt/modules/pillar"
	testfunctions "gosalt/modules/test"
	"gosalt/states"
	cmdstates "gosalt/states/cmd"
	teststates "gosalt/states/test"
)

// stateFamilies lists every state function, a family to a line, in alphabetical order.
func stateFamilies() [][]states.Definition {
	return [][]states.Definition{
		cmdstates.States(),
		teststates.States(),
	}
}

// functionFamilies lists every execution function that stands below the engine, likewise.
func functionFamilies() [][]modules.Definition {
	return [][]modules.Definition{
		cmdfunctions.Functions(),
		grainsfunctions.Functions(),
		pillarfunctions.Functions(),
		testfunctions.Functions(),
	}
}
