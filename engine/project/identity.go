package project

import (
	"cmp"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/py/pattern"
	"gosalt/pillar/reclass"
)

// ErrNoMatch means that the model has no such node.
var ErrNoMatch = errors.New("no node matches")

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

// Names returns the nodes of the project's model, roster and accepted keys. A model that fits any name adds none.
// NameFaults says why some may be missing.
func (p *Project) Names() []string { return p.names((*reclass.Inventory).Names, p.listed()...) }

// written is Names without those that the model derives.
func (p *Project) written() []string { return p.names((*reclass.Inventory).FileNames, p.listed()...) }

// NameFaults returns what kept a config node from listing its nodes.
func (p *Project) NameFaults() error {
	var faults diag.List
	for _, model := range p.Pillar.Models {
		faults.Add(model.DerivationFaults())
	}
	return faults.Err()
}

// HasFile reports whether a node has a file of its own.
func (p *Project) HasFile(name string) bool {
	return slices.Contains(p.names((*reclass.Inventory).FileNames), name)
}

// Doubt says that a node which seems to be missing may be listed by one that does not resolve. It is empty if all do.
func (p *Project) Doubt() string {
	if unreadable := p.names((*reclass.Inventory).Unreadable); len(unreadable) > 0 {
		return unreadable[0] + " does not resolve, and may be the config node that lists it"
	}
	return ""
}

func (p *Project) names(list func(*reclass.Inventory) []string, names ...string) []string {
	for _, model := range p.Pillar.Models {
		if model.Options.From == "" {
			names = append(names, list(model.Inventory)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Select returns the nodes that a glob, or a full or short name, matches. A name that has a node file
// spares the search for derived nodes, and only one that no node has is put to class_mapping.
func (p *Project) Select(glob string) ([]string, error) {
	if !pattern.IsGlob(glob) {
		files := p.written()
		if len(files) == 0 {
			return []string{glob}, nil
		}
		if matches := matching(files, glob); len(matches) > 0 {
			return matches, nil
		}
	}
	names := p.Names()
	if err := p.NameFaults(); err != nil {
		return nil, err
	}
	matches := matching(names, glob)
	for i := 0; i < len(p.Pillar.Models) && len(matches) == 0 && !pattern.IsGlob(glob); i++ {
		var err error
		if matches, err = p.Pillar.Models[i].Classified(glob); err != nil {
			return nil, err
		}
	}
	if len(matches) == 0 {
		return nil, diag.Errorf(diag.Pos{}, "%w %q", ErrNoMatch, glob).Suggest(glob, slices.Values(names)).Note(listNodes(names)).Note(p.Doubt())
	}
	return matches, nil
}

// SelectAll is Select, but without a glob it returns all nodes of the model, or else one that stands for any.
func (p *Project) SelectAll(glob string) ([]string, error) {
	if glob == "" && len(p.Names()) > 0 {
		glob = "*"
	}
	if glob == "" && p.isMinion {
		id, err := p.MinionID(p.Fs)
		return []string{id}, err
	}
	return p.Select(cmp.Or(glob, p.Config.ID, "minion"))
}

func matching(names []string, glob string) []string {
	if slices.Contains(names, glob) {
		return []string{glob}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		short, _, _ := strings.Cut(name, ".")
		return short != glob && !pattern.Glob(glob, name)
	})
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
	switch files := p.written(); {
	case err != nil, len(files) == 0, slices.Contains(files, id):
		return id, err
	case p.Config.ID == "" && slices.Contains(files, short):
		return short, nil
	}
	matches, err := p.Select(id)
	if slices.Contains(matches, id) || err != nil && !errors.Is(err, ErrNoMatch) {
		return id, err
	}
	return "", diag.Errorf(diag.Pos{}, "this machine, %s, is no node of the model", id).Note(listNodes(p.Names())).
		Note("to work on one of those over SSH, use --on NAME; to look at one, use --node NAME, and with apply also --offline")
}

// CheckIdentity refuses to give this machine the states of a node, if the model knows it as another.
func (p *Project) CheckIdentity(fsys afero.Fs, chosen string) error {
	if p.Roster.Of(chosen).Settings.Len() > 0 {
		return diag.Errorf(diag.Pos{}, "only --on reads the settings that %s has in the roster, or as a minion", chosen).
			Note("use --on " + chosen + ", even for this machine")
	}
	own, err := p.MinionID(fsys)
	names := []string{own}
	// A project's gosalt.yml is shared, so the id there says less than the machine's own name.
	if hostname, _ := fullHostname(fsys); !p.isMinion {
		names = []string{hostname, own}
	}
	for _, name := range names {
		short, _, _ := strings.Cut(name, ".")
		if err != nil || strings.EqualFold(name, chosen) || strings.EqualFold(short, chosen) {
			return err
		}
		known := slices.DeleteFunc(slices.Clone(p.Names()), func(node string) bool {
			first, _, _ := strings.Cut(node, ".")
			return !strings.EqualFold(first, short)
		})
		if slices.Contains(known, chosen) {
			return nil
		}
		if len(known) > 0 {
			return diag.Errorf(diag.Pos{}, "this machine is the node %s, so it does not take the states of %s", known[0], chosen).
				Note("use --on " + chosen + " to apply them there, or --offline to simulate that; to give this machine the role, rename it first")
		}
	}
	return nil
}

func listNodes(names []string) string {
	const shown = 5
	if len(names) == 0 {
		return ""
	}
	return "nodes: " + phrase.Some(names, shown)
}
