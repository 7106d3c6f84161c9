package node

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/pattern"
)

// MinionID returns the name that Salt gives this machine: the configured one, or the one that Salt
// has cached, or the host's.
func (p *Project) MinionID(fsys afero.Fs) (string, error) {
	if p.Config.ID != "" {
		return p.Config.ID, nil
	}
	if cached, err := afero.ReadFile(fsys, path.Join(p.Config.Dir, "minion_id")); err == nil && strings.TrimSpace(string(cached)) != "" {
		return strings.TrimSpace(string(cached)), nil
	}
	return fullHostname(fsys)
}

// fullHostname looks the host's name up in /etc/hosts, since asking DNS can stall a run.
func fullHostname(fsys afero.Fs) (string, error) {
	name, err := os.Hostname()
	hosts, _ := afero.ReadFile(fsys, "/etc/hosts")
	for line := range strings.Lines(string(hosts)) {
		line, _, _ = strings.Cut(line, "#")
		for _, alias := range strings.Fields(line) {
			if strings.HasPrefix(alias, name+".") {
				return alias, err
			}
		}
	}
	return name, err
}

// Names returns the nodes of the project's model. It is empty without one, or with one that fits any name.
func (p *Project) Names() []string {
	var names []string
	for _, model := range p.Pillar.Models {
		if model.Options.From == "" {
			names = append(names, model.Names()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Select returns the nodes that a glob matches.
func (p *Project) Select(glob string) ([]string, error) {
	names := p.Names()
	if len(names) == 0 && !pattern.IsGlob(glob) {
		return []string{glob}, nil
	}
	matches := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		short, _, _ := strings.Cut(name, ".")
		return !pattern.Glob(glob, name) && (short != glob || slices.Contains(names, glob))
	})
	if len(matches) == 0 {
		return nil, diag.Errorf(diag.Pos{}, "no node matches %q", glob).Note(diag.DidYouMean(glob, slices.Values(names))).Note(listNodes(names))
	}
	return matches, nil
}

// One returns the node that a glob matches or, without a glob, the one that this machine is.
func (p *Project) One(fsys afero.Fs, glob string) (string, error) {
	if glob != "" {
		matches, err := p.Select(glob)
		if err != nil {
			return "", err
		}
		if len(matches) > 1 {
			return "", diag.Errorf(diag.Pos{}, "%q matches %d nodes, and this needs one", glob, len(matches)).Note(listNodes(matches))
		}
		return matches[0], nil
	}
	id, err := p.MinionID(fsys)
	short, _, _ := strings.Cut(id, ".")
	switch names := p.Names(); {
	case err != nil, len(names) == 0, slices.Contains(names, id):
		return id, err
	case p.Config.ID == "" && slices.Contains(names, short):
		return short, nil
	default:
		return "", diag.Errorf(diag.Pos{}, "this machine, %s, is no node of the model; choose one with --node", id).Note(listNodes(names))
	}
}

func listNodes(names []string) string {
	const shown = 5
	switch {
	case len(names) == 0:
		return ""
	case len(names) > shown:
		return fmt.Sprintf("nodes: %s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return "nodes: " + strings.Join(names, ", ")
}
