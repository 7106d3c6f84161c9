// Package docker drives the docker program. It keeps containers, images, networks and volumes as records, and
// compares what a state asks for with what docker inspect tells, so a preview creates nothing.
package docker

import (
	"slices"

	"gosalt/modules"
)

func Functions() []modules.Definition {
	return slices.Concat(modules.Telling(modules.Answers, questions()), actions(), execs())
}
