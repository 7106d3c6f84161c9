package overlay

// units is the part of Overlay that deals with units.
type units struct{ machine *Overlay }

func newUnits(machine *Overlay) *units { return &units{machine: machine} }
