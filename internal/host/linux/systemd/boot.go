package systemd

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

const (
	lastingLinks = host.Path("/etc/systemd/system")
	runtimeLinks = host.Path("/run/systemd/system")
)

// boot tells whether a loaded unit starts with the machine.
func (m *Manager) boot(ctx context.Context, shown properties) (host.Boot, error) {
	// The unit of an init script is generated, and so are the links that say whether it is enabled.
	if strings.Contains(shown["SourcePath"], "/init.d/") {
		return switchedOn(shown["WantedBy"] != ""), nil
	}
	id := host.UnitName(shown["Id"])
	state := shown["UnitFileState"]
	if m.outdated(id, state) {
		var err error
		state, err = m.askState(ctx, id)
		if err != nil {
			return host.Disabled, err
		}
	}
	return m.bootOf(id, state, shown.names()), nil
}

// outdated checks a state against the disk. systemd remembers it until its next reload, and so misses a link
// that was made or removed by hand, and a section [Install] that has come or gone.
func (m *Manager) outdated(name host.UnitName, state string) bool {
	switch state {
	case "enabled":
		return !m.linked(lastingLinks, name)
	case "disabled", "linked", "linked-runtime":
		return m.linked(lastingLinks, name) || !m.hasRules(name)
	case "static", "indirect":
		return m.linked(lastingLinks, name) || m.hasRules(name)
	case "enabled-runtime":
		return m.linked(lastingLinks, name)
	}
	return false
}

func (m *Manager) hasRules(name host.UnitName) bool {
	return len(host.ReadInstall(m.machine, name).Links) > 0
}

// askState does not mind the status, which only repeats the answer.
func (m *Manager) askState(ctx context.Context, name host.UnitName) (string, error) {
	state, err := tool.Ask(ctx, m.machine, systemctl("is-enabled", "--", string(name)))
	if _, answered := errors.AsType[tool.Failure](err); answered {
		return state, nil
	}
	return state, err
}

// bootOf reads a state from the table of is-enabled in systemctl(1).
func (m *Manager) bootOf(name host.UnitName, state string, aliases []host.UnitName) host.Boot {
	switch state {
	case "enabled":
		return host.Enabled
	case "static", "alias", "generated", "transient":
		return host.Static
	case "enabled-runtime":
		// The next boot lacks the links of enable --runtime, but a generator makes its own again.
		if !m.linked(runtimeLinks, name) {
			return host.Static
		}
	case "indirect":
		// A template has an instance that is enabled, another unit has a link under an alias, or there is only Also=.
		wanted := slices.ContainsFunc(aliases, func(alias host.UnitName) bool { return m.linked(lastingLinks, alias) })
		if wanted || name.Template() == name && m.hasRules(name) {
			return host.Enabled
		}
	case "masked", "masked-runtime":
		return host.UnitOnDisk(m.machine, name).Boot
	case "disabled", "bad", "":
		return host.Disabled
	}
	if !m.hasRules(name) {
		return host.Static
	}
	return host.Disabled
}

func switchedOn(on bool) host.Boot {
	if on {
		return host.Enabled
	}
	return host.Disabled
}

// linked reports whether another unit pulls this one in, by a link below config.
func (m *Manager) linked(config host.Path, name host.UnitName) bool {
	return slices.ContainsFunc(m.linkDirsIn(config), func(dir host.Path) bool {
		_, err := m.machine.Lstat(dir.Join(string(name)))
		return err == nil
	})
}

// linkDirs are the folders whose links enable units, as of one generation of the machine.
type linkDirs struct {
	dirs       []host.Path
	generation uint64
}

func (m *Manager) linkDirsIn(config host.Path) []host.Path {
	if known, ok := m.linkDirs[config]; ok && known.generation == m.machine.Generation() {
		return known.dirs
	}
	found := linkDirs{generation: m.machine.Generation()}
	members, _ := m.machine.ReadDir(config)
	for _, member := range members {
		if slices.Contains([]string{".wants", ".requires", ".upholds"}, path.Ext(member.Name)) {
			found.dirs = append(found.dirs, config.Join(member.Name))
		}
	}
	m.linkDirs[config] = found
	return found.dirs
}

// unlink disables a masked unit, which systemctl would ignore. Its mask may not outlast the next boot.
func (m *Manager) unlink(name host.UnitName) error {
	for _, link := range host.ReadInstall(m.machine, name).Links {
		info, _ := m.machine.Lstat(link)
		if target := host.UnitName(path.Base(info.Target)); target != name && target != name.Template() {
			continue
		}
		if err := m.machine.Remove(link); err != nil {
			return err
		}
	}
	return nil
}

// disable puts back the link to a unit file outside systemd's folders, without which the unit would be gone.
func (m *Manager) disable(ctx context.Context, name host.UnitName, options host.UnitOptions) error {
	onDisk := host.UnitOnDisk(m.machine, name)
	if onDisk.Masked {
		return m.unlink(name)
	}
	link := onDisk.File
	before, _ := m.machine.Lstat(link)
	if err := m.act(ctx, name, host.Disable, options); err != nil {
		return err
	}
	if _, err := m.machine.Lstat(link); err == nil || before.Kind != host.Symlink {
		return nil
	}
	target := link.Dir().Join(before.Target)
	if path.IsAbs(before.Target) {
		target = host.Path(before.Target)
	}
	if slices.Contains(host.UnitDirs(), target.Dir()) {
		return nil
	}
	if err := m.machine.PutSymlink(link, before.Target, host.Attrs{}); err != nil {
		return err
	}
	if err := m.reload(ctx); !errors.Is(err, host.ErrUnitsOffline) {
		return err
	}
	return nil
}
