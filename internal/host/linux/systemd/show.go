package systemd

import (
	"context"
	"fmt"
	"strconv"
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
	if now := m.commands(); m.known == nil || now != m.knownAt {
		m.batch = batchGrowth
		if m.known == nil {
			m.batch = len(m.expected)
		}
		m.known = map[host.UnitName]properties{}
		m.knownAt = now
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
	output, err := m.ask(ctx, arguments...)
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

// list splits a property whose words systemctl quotes if they hold a backslash.
func (p properties) list(name string) []string {
	words := strings.Fields(p[name])
	for i, word := range words {
		if unquoted, err := strconv.Unquote(word); err == nil {
			words[i] = unquoted
		}
	}
	return words
}

func (p properties) names() (names []host.UnitName) {
	for _, name := range p.list("Names") {
		names = append(names, host.UnitName(name))
	}
	return names
}

func (p properties) unit() host.Unit {
	unit := host.Unit{Masked: p["LoadState"] == "masked", File: host.Path(p["FragmentPath"])}
	switch p["ActiveState"] {
	case "active", "reloading", "refreshing":
		unit.Active = true
	case "activating", "deactivating":
		unit.Changing = true
	}
	// A unit whose file is gone can still be stopped.
	unit.Exists = p["LoadState"] != "not-found" || unit.Active || unit.Changing
	return unit
}
