package systemd

import (
	"context"
	"slices"
	"strings"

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
	for _, file := range append(strings.Fields(shown["DropInPaths"]), shown["FragmentPath"]) {
		if resolved, err := m.machine.Resolve(host.Path(file)); err == nil {
			loaded[resolved] = true
		}
	}
	files := m.dropIns(append(strings.Fields(shown["Names"]), string(name)))
	if onDisk.File != "" {
		files = append(files, onDisk.File)
	}
	return slices.ContainsFunc(files, func(file host.Path) bool {
		resolved, _ := m.machine.Resolve(file)
		folder, _ := m.machine.Stat(file.Dir())
		return !loaded[resolved] || folder.ModTime.After(m.loadedAt)
	})
}

// dropIns finds the files that extend a unit with these names. Of those with one base name, the first counts.
func (m *Manager) dropIns(names []string) []host.Path {
	var owners []string
	for _, name := range names {
		owners = append(owners, dropInOwners(host.UnitName(name))...)
	}
	var files []host.Path
	seen := map[string]bool{}
	for _, dir := range host.UnitDirs() {
		for _, owner := range owners {
			folder := dir.Join(owner + ".d")
			members, _ := m.machine.ReadDir(folder)
			for _, member := range members {
				if strings.HasSuffix(member.Name, ".conf") && member.Name[0] != '.' && !seen[member.Name] {
					seen[member.Name] = true
					files = append(files, folder.Join(member.Name))
				}
			}
		}
	}
	return files
}

// dropInOwners lists the names whose .d folders apply to a unit, as systemd.unit(5) has them:
// for a-b@c.service, itself, a-b@.service, a-.service and service.
func dropInOwners(name host.UnitName) []string {
	owners := []string{string(name)}
	if template := name.Template(); template != "" {
		owners = append(owners, string(template))
	}
	prefix, _, _ := strings.Cut(string(name), "@")
	for dash := strings.LastIndexByte(prefix, '-'); dash > 0; dash = strings.LastIndexByte(prefix[:dash], '-') {
		owners = append(owners, prefix[:dash+1]+name.Type())
	}
	return append(owners, strings.TrimPrefix(name.Type(), "."))
}
