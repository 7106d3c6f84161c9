package project

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/source/diskfs"
)

// confined returns the layout with a file system that an offline command may use.
func (l Layout) confined(dir string) Layout {
	absolute, _ := filepath.Abs(dir)
	// Salt's own configuration is the machine's, and nobody's pull request.
	if !l.Offline || absolute == config.SaltDir {
		return l
	}
	named := slices.Concat(l.Formulas, l.Allow)
	if l.Inventory != "" {
		named = append(named, l.Inventory)
	}
	for _, file := range l.PillarFiles {
		named = append(named, path.Dir(file)) // its imports lie beside it
	}
	l.Fs = diskfs.Confine(l.Fs, dir, named...)
	return l
}

// ownFolders returns what Python may read offline: what the command may or, with Salt's configuration, the sources.
func (p *Project) ownFolders() []string {
	if _, onDisk := p.Fs.(*afero.OsFs); !onDisk {
		return diskfs.Roots(p.Fs)
	}
	folders := p.Pillar.Paths()
	for _, root := range p.Files.All() {
		folders = append(folders, root.Dir)
	}
	for _, dir := range p.Config.ModuleDirs {
		folders = append(folders, p.Config.Beside(dir))
	}
	return folders
}

// checkOwner refuses a project that root merely stands in, if another user could have written it: its
// templates run commands, in a preview too.
func (l Layout) checkOwner() error {
	if l.Dir != "" || l.Offline && !l.AllowPython && !l.ShowSecrets {
		return nil
	}
	for _, name := range []string{
		".", "gosalt.yml", "reclass-config.yml", "nodes", "targets", "inventory", "classes", "formulas", "pillar",
		"master", "master.d", "roster", "Saltfile",
	} {
		info, err := l.Fs.Stat(name)
		if err != nil {
			continue
		}
		if err := CheckOwner(name, info); err != nil {
			return diag.Errorf(diag.Pos{}, "%w", err).Note("if you trust this project, name it: -C .")
		}
	}
	return nil
}

// CheckOwner fails if gosalt runs as root, and a file that it has found by itself belongs to someone other
// than root and the user who called sudo.
func CheckOwner(name string, info fs.FileInfo) error {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || os.Geteuid() != 0 || stat.Uid == 0 || strconv.Itoa(int(stat.Uid)) == os.Getenv("SUDO_UID") {
		return nil
	}
	absolute, _ := filepath.Abs(name)
	return fmt.Errorf("%s belongs to user %d, and would decide what root runs", absolute, stat.Uid)
}

// checkNoProjectAround keeps the built-in formula from standing in for a project's own of the same name.
func (l Layout) checkNoProjectAround() error {
	current, _ := os.Getwd() // without it, there is no folder above either
	for dir := current; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if l.has(dir, "gosalt.yml") || l.has(dir, "nodes") && l.has(dir, "classes", "formulas") || l.isCheckout(dir) {
			return diag.Errorf(diag.Pos{}, "this directory lies in the project or formula %s, so the built-in formula is not used", dir).
				Note("run gosalt there, or name a project with -C or a formula with --formulas")
		}
	}
	return nil
}
