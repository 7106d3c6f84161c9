package linux

// units is the part of Host that deals with units.
type units struct{ machine *Host }

func newUnits(machine *Host) *units { return &units{machine: machine} }
