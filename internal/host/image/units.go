package image

// units is the part of Image that deals with units.
type units struct{ machine *Image }

func newUnits(machine *Image) *units { return &units{machine: machine} }
