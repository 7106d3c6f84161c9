// Package image is a simulated machine, which needs no root, process, socket or disk.
package image

// Profile describes a machine. An Image never changes it, so that any number can share one.
type Profile struct {
	// Name is debian, ubuntu or rocky, or that of the built-in profile that this one extends.
	Name string
	// Packages maps the installed packages to their versions.
	Packages map[string]string
}

// Image is a host.View of a Profile. It is safe for concurrent use.
type Image struct {
	*packages
	*units

	profile Profile
}

// New returns a machine that is as profile says.
func New(profile Profile) *Image {
	i := &Image{profile: profile}
	i.packages, i.units = newPackages(i), newUnits(i)
	return i
}
