package host

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Forecast is what the package manager's resolver makes of a Transaction.
type Forecast struct {
	// After is the database as it would be. Do not change it.
	After *PackageDB
	// Doubt says why the resolver's word is missing, though a real run may succeed. After can then lack
	// all but the targets' own changes.
	Doubt error
}

// Clone returns a database that can be changed.
func (db *PackageDB) Clone() *PackageDB {
	clone := NewPackageDB(db.Manager, db.Arch)
	clone.Interrupted = db.Interrupted
	if db.Installed != nil {
		clone.Installed = maps.Clone(db.Installed)
	}
	maps.Copy(clone.Residual, db.Residual)
	maps.Copy(clone.Broken, db.Broken)
	maps.Copy(clone.Held, db.Held)
	return clone
}

// Put makes a package installed.
func (db *PackageDB) Put(name string, installed Package) {
	db.Purge(name)
	db.Installed[name] = installed
}

// Purge forgets all about a package but its hold.
func (db *PackageDB) Purge(name string) {
	delete(db.Installed, name)
	delete(db.Residual, name)
	delete(db.Broken, name)
}

// Drop removes one version of a package, whose configuration dpkg then keeps.
func (db *PackageDB) Drop(name, version string) {
	installed := db.Installed[name]
	if !slices.Contains(installed.Versions, version) && !db.Broken[name] {
		return
	}
	db.Purge(name)
	installed.Versions = slices.DeleteFunc(slices.Clone(installed.Versions), func(other string) bool { return other == version })
	switch {
	case len(installed.Versions) > 0:
		db.Installed[name] = installed
	case db.Manager == Apt:
		db.Residual[name] = version
	}
}

// Has reports whether a target is installed, or provided if it has no version.
func (db *PackageDB) Has(target PackageTarget) bool {
	installed, present := db.Installed[target.Name]
	if target.Version == "" {
		return present || db.Provider(target.Name) != ""
	}
	return slices.Contains(installed.Versions, target.Version)
}

// Assuming returns the database with the targets of a transaction as it wants them, and no other change.
func (db *PackageDB) Assuming(transaction Transaction) *PackageDB {
	after := db.Clone()
	after.Interrupted = false
	for _, target := range transaction.Targets {
		switch {
		case transaction.Action == Purge && db.Manager == Apt:
			after.Purge(target.Name)
		case transaction.Action.Removes():
			after.Drop(target.Name, target.Version)
		case transaction.Action == Install && !after.Has(target):
			after.Put(target.Name, Package{Versions: []string{cmp.Or(target.Version, "virtual")}})
		}
	}
	return after
}

// Lost returns the names of the installed packages that after does not have, in order.
func (db *PackageDB) Lost(after *PackageDB) []string {
	var names []string
	if db == after {
		return nil
	}
	for name := range db.Installed {
		if _, kept := after.Installed[name]; !kept {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Names reports whether a package is one of the targets.
func (t Transaction) Names(name string) bool {
	return slices.ContainsFunc(t.Targets, func(target PackageTarget) bool { return target.Name == name })
}

// Permits refuses the removals that the transaction has no leave for.
func (t Transaction) Permits(before, after *PackageDB) error {
	lost := before.Lost(after)
	if t.KeepOthers && len(lost) > 0 {
		return fmt.Errorf("the installation would remove %s, and allow_removals is false", strings.Join(lost, ", "))
	}
	var refusals []error
	for _, name := range lost {
		if before.Held[name] && (!t.ChangeHeld || !t.Names(name)) {
			refusals = append(refusals, StaysHeld(name, "be removed"))
		}
	}
	return errors.Join(refusals...)
}

// StaysHeld refuses a change of a held package. A preview forgives that after a command, which may release it.
func StaysHeld(name, change string) error {
	const message = "%s is held, so it cannot %s; release it, or name it in a state with update_holds: true"
	return Lacks(Thing{Kind: "release", Name: name}, message, name, change)
}
