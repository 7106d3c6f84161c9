package systemd

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
)

// properties is one unit's answer to systemctl show.
type properties map[string]string

const shownProperties = "Id,Names,LoadState,ActiveState,UnitFileState,FragmentPath,SourcePath,WantedBy,DropInPaths,NeedDaemonReload"

// batchGrowth paces the queries after a command. Asking for all units again each time would make a run
// that starts them one by one quadratic.
const batchGrowth = 4

// lookUp answers from the last query, or makes one that also covers the units expected next.
func (m *Manager) lookUp(ctx context.Context, name host.UnitName) (properties, error) {
	if now := m.commands(); m.known == nil {
		m.known, m.knownAt, m.batch = map[host.UnitName]properties{}, now, len(m.expected)
	} else if now != m.knownAt {
		m.known, m.knownAt, m.batch, m.linkDirs = map[host.UnitName]properties{}, now, batchGrowth, nil
	}
	if shown, ok := m.known[name]; ok {
		return shown, nil
	}
	names := []host.UnitName{name}
	for i := range min(m.batch, len(m.expected)) {
		if next := m.expected[(m.place[name]+i)%len(m.expected)]; next != name && m.known[next] == nil {
			names = append(names, next)
		}
	}
	m.batch = min(m.batch*batchGrowth, len(m.expected))
	answers, err := m.show(ctx, names...)
	if err != nil {
		return nil, err
	}
	for i, shown := range answers {
		m.known[names[i]] = shown
	}
	return answers[0], nil
}

func (m *Manager) show(ctx context.Context, names ...host.UnitName) ([]properties, error) {
	arguments := []string{"show", "--all", "--property=" + shownProperties, "--"}
	for _, name := range names {
		arguments = append(arguments, string(name))
	}
	output, err := m.call(ctx, m.machine.Probe, arguments...)
	if err != nil {
		return nil, err
	}
	var answers []properties
	for block := range strings.SplitSeq(strings.TrimSpace(output), "\n\n") {
		shown := properties{}
		for line := range strings.SplitSeq(block, "\n") {
			key, text, _ := strings.Cut(line, "=")
			shown[key] = text
		}
		answers = append(answers, shown)
	}
	if len(answers) != len(names) || answers[0]["LoadState"] == "" {
		return nil, fmt.Errorf("systemctl show did not describe each of %d units", len(names))
	}
	return answers, nil
}

func (p properties) unit() host.Unit {
	unit := host.Unit{Masked: p["LoadState"] == "masked", Boot: bootOf(p["UnitFileState"]), File: host.Path(p["FragmentPath"])}
	switch p["ActiveState"] {
	case "active", "reloading", "refreshing":
		unit.Active = true
	case "activating", "deactivating":
		unit.Changing = true
	}
	// A unit whose file is gone can still be stopped.
	unit.Exists = p["LoadState"] != "not-found" || unit.Active || unit.Changing
	// The unit of an init script is generated, and so are the links that say whether it is enabled.
	if unit.Boot == host.Static && strings.Contains(p["SourcePath"], "/init.d/") {
		unit.Boot = host.Disabled
		if p["WantedBy"] != "" {
			unit.Boot = host.Enabled
		}
	}
	return unit
}

// bootOf reads a state from the table of is-enabled in systemctl(1). A unit that is enabled-runtime by a
// generator is so again at each boot, whatever enable and disable do.
func bootOf(fileState string) host.Boot {
	switch fileState {
	case "enabled":
		return host.Enabled
	case "static", "alias", "indirect", "generated", "transient", "enabled-runtime":
		return host.Static
	}
	return host.Disabled
}
