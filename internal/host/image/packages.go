package image

// packages is the part of Image that deals with packages.
type packages struct{ machine *Image }

func newPackages(machine *Image) *packages { return &packages{machine: machine} }
