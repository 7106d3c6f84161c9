package host

// PackageView reads the package database.
type PackageView interface{}

// PackageWriter installs and removes packages.
type PackageWriter interface{}
