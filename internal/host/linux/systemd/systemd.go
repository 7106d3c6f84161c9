// Package systemd reads and controls units through systemctl.
package systemd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

type Manager struct {
	machine host.Host
	// commands counts the commands run so far. Any of them may have changed any unit.
	commands func() uint64

	mutex sync.Mutex
	// expected holds the announced units in order, and place their indexes.
	expected []host.UnitName
	place    map[host.UnitName]int
	known    map[host.UnitName]properties
	knownAt  uint64
	linkDirs map[host.Path]linkDirs
	// batch is how many expected units the next query takes along.
	batch int
	// loadedAt is when this run began, or last had systemd read its files.
	loadedAt time.Time
}

// New returns the manager of a machine.
func New(machine host.Host, commands func() uint64) *Manager {
	return &Manager{
		machine: machine, commands: commands, loadedAt: time.Now(),
		place: map[host.UnitName]int{}, linkDirs: map[host.Path]linkDirs{},
	}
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
			onDisk.Active = unit.Active
			onDisk.Changing = unit.Changing
			onDisk.Masked = onDisk.Masked || unit.Masked && onDisk.File == unit.File
			return onDisk, nil
		}
		return unit, nil
	}
	if id := host.UnitName(shown["Id"]); id != name {
		unit.ID = id
	}
	unit.Boot, err = m.boot(ctx, shown)
	return unit, err
}

// showable reports whether systemctl show takes the name, as one that it refuses spoils the whole query.
func showable(name host.UnitName) bool { return name.Valid() && name.Template() != name }

// template describes a unit that only has a file.
func (m *Manager) template(ctx context.Context, name host.UnitName) (host.Unit, error) {
	unit := host.UnitOnDisk(m.machine, name)
	if !unit.Exists {
		return unit, nil
	}
	state, err := m.askState(ctx, name)
	unit.Boot = m.bootOf(name, state, nil)
	return unit, err
}

func (m *Manager) UnitNames(ctx context.Context) ([]host.UnitName, error) {
	var names []host.UnitName
	for _, verb := range []string{"list-unit-files", "list-units"} {
		listing, err := m.ask(ctx, verb, "--full", "--plain", "--no-legend")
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
	if action == host.Disable {
		return m.disable(ctx, name, options)
	}
	return m.act(ctx, name, action, options)
}

func (m *Manager) act(ctx context.Context, name host.UnitName, action host.UnitAction, options host.UnitOptions) error {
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
	err := m.run(ctx, append(arguments, "--", string(name))...)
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
	err := m.run(ctx, "daemon-reload")
	if err == nil {
		m.loadedAt = time.Now()
	}
	return err
}

func systemctl(arguments ...string) host.Command {
	return host.Command{Argv: append([]string{"systemctl", "--no-ask-password", "--no-pager"}, arguments...), Env: []string{"LC_ALL=C", "SYSTEMD_COLORS=0"}}
}

func (m *Manager) ask(ctx context.Context, arguments ...string) (string, error) {
	answer, err := tool.Ask(ctx, m.machine, systemctl(arguments...))
	return answer, m.explain(arguments[0], err)
}

func (m *Manager) run(ctx context.Context, arguments ...string) error {
	_, err := tool.Run(ctx, m.machine, systemctl(arguments...))
	return m.explain(arguments[0], err)
}

// explain puts the lack of systemd before what systemctl has said.
func (m *Manager) explain(verb string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return host.Missing("services need systemd, and this machine has no systemctl")
	}
	// Without systemd, systemctl still changes links, but ignores other verbs and succeeds. The test is sd_booted(3)'s.
	if _, err := m.machine.Lstat(runtimeLinks); err != nil && !changesLinks(host.UnitAction(verb)) {
		return host.ErrUnitsOffline
	}
	return err
}
