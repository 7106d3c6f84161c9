package systemd

import (
	"context"
	"slices"

	"gosalt/internal/host"
)

// loadChanges reloads systemd if it holds another version of a unit than the disk does. It goes by
// what is there and not by what this run wrote, so it also makes up for a run that died.
func (m *Manager) loadChanges(ctx context.Context, name host.UnitName) error {
	if !showable(name) {
		return nil
	}
	answers, err := m.show(ctx, name)
	if err != nil || !m.stale(name, answers[0]) {
		return err
	}
	return m.reload(ctx)
}

// stale adds what NeedDaemonReload misses: a unit's first drop-in, a file that overrides the loaded one,
// and a replacement with an older date, which shows in the date of its folder.
func (m *Manager) stale(name host.UnitName, shown properties) bool {
	onDisk := host.UnitOnDisk(m.machine, name)
	if shown["NeedDaemonReload"] == "yes" || onDisk.Exists && shown["LoadState"] != "loaded" {
		return true
	}
	loaded := map[host.Path]bool{}
	for _, file := range append(shown.list("DropInPaths"), shown["FragmentPath"]) {
		if resolved, err := m.machine.Resolve(host.Path(file)); err == nil {
			loaded[resolved] = true
		}
	}
	files := host.DropIns(m.machine, append(shown.names(), name)...)
	if onDisk.File != "" {
		files = append(files, onDisk.File)
	}
	return slices.ContainsFunc(files, func(file host.Path) bool {
		resolved, _ := m.machine.Resolve(file)
		folder, _ := m.machine.Stat(file.Dir())
		return !loaded[resolved] || folder.ModTime.After(m.loadedAt)
	})
}
