// Package systemd reads and controls units through systemctl.
package systemd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"gosalt/internal/host"
)

// Machine is what a Manager needs of its host.
type Machine interface {
	host.FileView
	Probe(context.Context, host.Command) (host.Result, error)
	Run(context.Context, host.Command) (host.Result, error)
}

// Manager implements host.UnitView and host.UnitWriter.
type Manager struct {
	machine Machine
	// commands counts the commands run so far. Any of them may have changed any unit.
	commands func() uint64

	mutex sync.Mutex
	// expected holds the announced units in order, and place their indexes.
	expected []host.UnitName
	place    map[host.UnitName]int
	known    map[host.UnitName]properties
	knownAt  uint64
	// linkDirs holds the folders whose links enable units, as of knownAt.
	linkDirs []host.Path
	// batch is how many expected units the next query takes along.
	batch int
	// loadedAt is when this run began, or last had systemd read its files.
	loadedAt time.Time
}

// New returns the manager of a machine.
func New(machine Machine, commands func() uint64) *Manager {
	return &Manager{machine: machine, commands: commands, place: map[host.UnitName]int{}, loadedAt: time.Now()}
}

func (m *Manager) ExpectUnit(name host.UnitName) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if _, seen := m.place[name]; !seen && showable(name) {
		m.place[name] = len(m.expected)
		m.expected = append(m.expected, name)
	}
}

func (m *Manager) Unit(ctx context.Context, name host.UnitName) (host.Unit, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if !showable(name) {
		return m.template(ctx, name)
	}
	shown, err := m.lookUp(ctx, name)
	if err != nil {
		return host.Unit{}, err
	}
	unit := shown.unit()
	if !unit.Exists || unit.Masked {
		// Its file may be newer than the answer, or than systemd's last reload.
		if onDisk := host.UnitOnDisk(m.machine, name); onDisk.Exists {
			onDisk.Active, onDisk.Changing = unit.Active, unit.Changing
			onDisk.Masked = onDisk.Masked || unit.Masked && onDisk.File == unit.File
			return onDisk, nil
		}
	}
	id := host.UnitName(shown["Id"])
	if !m.linksAgree(shown) {
		unit.Boot, err = m.askBoot(ctx, id)
	} else if m.enabledUntilBoot(id, shown["UnitFileState"]) {
		unit.Boot = host.Disabled
	}
	return unit, err
}

// linksAgree checks a unit's start at boot against the disk. systemd remembers it until its next reload,
// and so misses a link that was made or removed by hand.
func (m *Manager) linksAgree(shown properties) bool {
	state := shown["UnitFileState"]
	if state != "enabled" && state != "disabled" {
		return true
	}
	if m.linkDirs == nil {
		m.linkDirs = m.linkDirsIn("/etc/systemd/system")
	}
	return (state == "enabled") == m.linked(m.linkDirs, host.UnitName(shown["Id"]))
}

// enabledUntilBoot reports whether the unit owes its state to enable --runtime, whose links the next boot lacks.
func (m *Manager) enabledUntilBoot(name host.UnitName, fileState string) bool {
	return fileState == "enabled-runtime" && m.linked(m.linkDirsIn("/run/systemd/system"), name)
}

func (m *Manager) linkDirsIn(dir host.Path) (dirs []host.Path) {
	members, _ := m.machine.ReadDir(dir)
	for _, member := range members {
		if slices.Contains([]string{".wants", ".requires", ".upholds"}, path.Ext(member.Name)) {
			dirs = append(dirs, dir.Join(member.Name))
		}
	}
	return dirs
}

func (m *Manager) linked(dirs []host.Path, name host.UnitName) bool {
	return slices.ContainsFunc(dirs, func(dir host.Path) bool {
		_, err := m.machine.Lstat(dir.Join(string(name)))
		return err == nil
	})
}

func (m *Manager) askBoot(ctx context.Context, name host.UnitName) (host.Boot, error) {
	result, err := m.machine.Probe(ctx, systemctl("is-enabled", "--", string(name)))
	if state := strings.TrimSpace(result.Stdout); !m.enabledUntilBoot(name, state) {
		return bootOf(state), err
	}
	return host.Disabled, err
}

// showable reports whether systemctl show takes the name, as one that it refuses spoils the whole query.
func showable(name host.UnitName) bool { return name.Valid() && name.Template() != name }

// template describes a unit that only has a file.
func (m *Manager) template(ctx context.Context, name host.UnitName) (unit host.Unit, err error) {
	if unit = host.UnitOnDisk(m.machine, name); unit.Exists {
		unit.Boot, err = m.askBoot(ctx, name)
	}
	return unit, err
}

func (m *Manager) UnitNames(ctx context.Context) ([]host.UnitName, error) {
	var names []host.UnitName
	for _, verb := range []string{"list-unit-files", "list-units"} {
		listing, err := m.call(ctx, m.machine.Probe, verb, "--full", "--plain", "--no-legend")
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(listing) {
			name, _, _ := strings.Cut(strings.TrimSpace(line), " ")
			names = append(names, host.UnitName(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (m *Manager) ControlUnit(ctx context.Context, name host.UnitName, action host.UnitAction, options host.UnitOptions) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if !name.Valid() {
		return fmt.Errorf("%q is not the name of a unit", name.Short())
	}
	// systemctl reloads by itself after it has changed links.
	if !changesLinks(action) {
		if err := m.loadChanges(ctx, name); err != nil {
			return err
		}
	}
	arguments := []string{string(action)}
	if options.NoBlock {
		arguments = append(arguments, "--no-block")
	}
	if options.Runtime {
		arguments = append(arguments, "--runtime")
	}
	_, err := m.call(ctx, m.machine.Run, append(arguments, "--", string(name))...)
	if err == nil && changesLinks(action) {
		m.loadedAt = time.Now()
	}
	return err
}

func changesLinks(action host.UnitAction) bool {
	return slices.Contains([]host.UnitAction{host.Enable, host.Disable, host.Mask, host.Unmask}, action)
}

func (m *Manager) ReloadUnits(ctx context.Context) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.reload(ctx)
}

func (m *Manager) reload(ctx context.Context) error {
	_, err := m.call(ctx, m.machine.Run, "daemon-reload")
	if err == nil {
		m.loadedAt = time.Now()
	}
	return err
}

func systemctl(arguments ...string) host.Command {
	return host.Command{Argv: append([]string{"systemctl", "--no-ask-password", "--no-pager"}, arguments...), Env: []string{"LC_ALL=C", "SYSTEMD_COLORS=0"}}
}

// call runs systemctl, and turns its complaint into an error.
func (m *Manager) call(ctx context.Context, start func(context.Context, host.Command) (host.Result, error), arguments ...string) (string, error) {
	result, err := start(ctx, systemctl(arguments...))
	if errors.Is(err, fs.ErrNotExist) {
		return "", host.Missing("services need systemd, and this machine has no systemctl")
	}
	if err != nil {
		return "", err
	}
	// Without systemd, systemctl still changes links, but ignores other verbs and succeeds. The test is sd_booted(3)'s.
	if _, err := m.machine.Lstat("/run/systemd/system"); err != nil && !changesLinks(host.UnitAction(arguments[0])) {
		return "", host.ErrUnitsOffline
	}
	if result.Status != 0 {
		return "", fmt.Errorf("systemctl %s: %s", arguments[0], strings.TrimSpace(result.Stderr))
	}
	return result.Stdout, nil
}
