package file

import (
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/modules/file"
)

// Displacement holds the arguments that deal with something else that is at a state's path.
type Displacement struct {
	Force      bool   `salt:"force" doc:"Remove what is in the way, or an earlier backup."`
	BackupName string `salt:"backupname" doc:"Move what is in the way to this path, or to this name in the same directory."`
}

// moveAside adds the steps that rename what is at a path to BackupName.
func (d Displacement) moveAside(view host.View, at host.Path, steps *file.Steps) error {
	name := file.Name(d.BackupName)
	if !strings.Contains(d.BackupName, "/") {
		name = file.Name(at.Dir().Join(d.BackupName))
	}
	backup, existing, err := entryAt(view, name)
	switch {
	case err != nil:
		return fmt.Errorf("backupname: %w", err)
	case backup.Holds(at) || at.Holds(backup):
		return fmt.Errorf("backupname: %s must lie apart from %s", backup, at)
	case existing.Kind != host.Absent && !d.Force:
		return fmt.Errorf("file exists where the backup target %s should go; set force to replace it", backup)
	case existing.Kind != host.Absent:
		steps.Remove(backup)
	}
	steps.Add(func(h host.Host) error { return h.Rename(at, backup) })
	return nil
}

func kindName(kind host.Kind) string {
	switch kind {
	case host.Dir:
		return "directory"
	case host.Symlink:
		return "symlink"
	}
	return "file"
}
