package zypper

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/deb822"
)

const locksFile host.Path = "/etc/zypp/locks"

// lock is an entry of locks(5). Its name may be a glob, and its version is empty for all of them.
type lock struct{ name, version string }

// A lock has no architecture, so it holds the package in all of them.
func (l lock) holds(name string) bool {
	bare, _ := host.CutRPMArch(name)
	matches, _ := path.Match(l.name, bare)
	return matches || l.name == bare
}

// parseLocks leaves out a lock on a range of versions, which lets the package change within the others.
func parseLocks(text string) (locks []lock) {
	for entry := range deb822.Paragraphs(text) {
		found := lock{name: entry.Get("solvable_name"), version: strings.TrimLeft(entry.Get("version"), "= ")}
		kinds := entry.Words("type")
		switch {
		case found.name == "", strings.ContainsAny(found.version, "<>!"):
		case slices.Contains(kinds, "pattern"):
			found.name = host.PatternPrefix + found.name
			locks = append(locks, found)
		case len(kinds) == 0, slices.Contains(kinds, "package"):
			locks = append(locks, found)
		}
	}
	return locks
}

func (t Tool) locks() ([]lock, error) {
	text, err := host.ReadFile(t.run, locksFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parseLocks(string(text)), nil
}

func (t Tool) readLocks(db *host.PackageDB) error {
	locks, err := t.locks()
	for _, one := range locks {
		db.Held[one.name] = true
		for name := range db.Installed {
			if one.holds(name) {
				db.Held[name] = true
			}
		}
	}
	return err
}

// Hold adds or removes locks.
func (t Tool) Hold(ctx context.Context, names []string, hold bool) error {
	if len(names) == 0 {
		return nil
	}
	arguments := []string{"addlock"}
	for _, name := range names {
		bare, _ := host.CutRPMArch(name)
		arguments = append(arguments, bare)
	}
	if !hold {
		locks, err := t.locksOn(arguments[1:])
		if err != nil || len(locks) == 0 {
			return err
		}
		arguments = append([]string{"removelock"}, locks...)
	}
	_, err := t.run.Do(ctx, command(arguments...))
	return err
}

// locksOn spells the locks that must go to release packages. It refuses a glob that would release others too.
func (t Tool) locksOn(names []string) (spelt []string, err error) {
	locks, err := t.locks()
	if err != nil {
		return nil, err
	}
	for _, one := range locks {
		at := slices.IndexFunc(names, one.holds)
		switch {
		case slices.Contains(names, one.name):
			spelt = append(spelt, strings.TrimSuffix(one.name+"="+one.version, "="))
		case at >= 0:
			const refusal = "%s is held by the lock %s in %s, which covers other packages too; remove that lock first"
			return nil, fmt.Errorf(refusal, names[at], one.name, locksFile)
		}
	}
	return spelt, nil
}
