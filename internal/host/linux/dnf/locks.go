package dnf

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gosalt/internal/host"
)

// Hold uses versionlock, which is a plugin before dnf 5.
func (t Tool) Hold(ctx context.Context, names []string, hold bool) error {
	if len(names) == 0 {
		return nil
	}
	arguments := []string{"versionlock", "add"}
	if !hold {
		arguments[1] = "delete"
	}
	for _, name := range names {
		bare, _ := host.CutRPMArch(name)
		arguments = append(arguments, bare)
	}
	if _, err := t.run.Do(ctx, t.command(host.Repositories{}, arguments...)); err != nil || !hold {
		return err
	}
	// versionlock succeeds even if it finds no version to lock.
	db, err := t.Installed(ctx)
	for _, name := range arguments[2:] {
		if err == nil && !db.Held[name] && db.Installed[name].Versions == nil {
			err = fmt.Errorf("cannot hold %s: it is not installed, and no repository has it", name)
		}
	}
	return err
}

// readLocks fills db.Held. A lock has no architecture, so it holds the package in all of them.
func (t Tool) readLocks(db *host.PackageDB) error {
	path, parse := host.Path("/etc/dnf/plugins/versionlock.list"), parseLockList
	if t.isFive() {
		path, parse = "/etc/dnf/versionlock.toml", parseLockTOML
	}
	text, _ := host.ReadFile(t.run, path) // absent until the first lock
	names, err := parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, name := range names {
		db.Held[name] = true
	}
	for name := range db.Installed {
		if bare, _ := host.CutRPMArch(name); db.Held[bare] {
			db.Held[name] = true
		}
	}
	return nil
}

// parseLockList reads lines of name-epoch:version-release.*. One that starts with "!" is an exclusion.
func parseLockList(text []byte) (names []string, _ error) {
	for line := range strings.Lines(string(text)) {
		nameAndEpoch, _, _ := strings.Cut(line, ":")
		if dash := strings.LastIndexByte(nameAndEpoch, '-'); dash > 0 && line[0] != '#' && line[0] != '!' {
			names = append(names, nameAndEpoch[:dash])
		}
	}
	return names, nil
}

// parseLockTOML returns the packages that are tied to one version, and not those with a range or an
// exclusion. See dnf5-versionlock(8).
func parseLockTOML(text []byte) (names []string, err error) {
	type condition struct{ Key, Comparator string }
	var file struct {
		Packages []struct {
			Name       string
			Conditions []condition
		}
	}
	err = toml.Unmarshal(text, &file)
	for _, entry := range file.Packages {
		if slices.Contains(entry.Conditions, condition{"evr", "="}) {
			names = append(names, entry.Name)
		}
	}
	return names, err
}
