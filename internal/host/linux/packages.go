package linux

// packages is the part of Host that deals with packages.
type packages struct{ machine *Host }

func newPackages(machine *Host) *packages { return &packages{machine: machine} }
