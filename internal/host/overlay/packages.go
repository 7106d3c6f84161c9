package overlay

// packages is the part of Overlay that deals with packages.
type packages struct{ machine *Overlay }

func newPackages(machine *Overlay) *packages { return &packages{machine: machine} }
