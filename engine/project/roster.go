package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"gosalt/engine/node"
	"gosalt/engine/sim/profile"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/minion/master"
	"gosalt/internal/minion/secret"
	"gosalt/internal/source/roster"
	"gosalt/internal/value"
)

// RosterFile returns the path of the roster, which may be missing.
func (p *Project) RosterFile() string {
	named, _ := p.settings.Field("roster_file").(value.Str)
	return p.Config.Beside(cmp.Or(string(named), "roster"))
}

// readRoster lists the nodes that are not the model's.
func (p *Project) readRoster() (roster.Roster, error) {
	if p.isMinion {
		return nil, nil
	}
	from := roster.Sources{Settings: p.settings, Fs: p.Fs, Base: p.Config.Dir}
	if p.master != nil {
		from.PKI = p.master.pki
		from.Base = p.master.base
	}
	var err error
	from.File, err = p.renderRoster()
	if from.File == nil && p.master == nil {
		return nil, err
	}
	nodes, readErr := roster.Read(from)
	// A line that is shown may hold a password.
	for _, listed := range nodes {
		listed.Fault = new(secret.Set).Error(listed.Fault)
	}
	return nodes, cmp.Or(err, roster.CheckKind(p.settings), readErr)
}

// renderRoster uses a simulated machine, since Salt gives a roster's template no functions either.
func (p *Project) renderRoster() (*value.Dict, error) {
	file := p.RosterFile()
	isNamed := value.Truth(p.settings.Field("roster_file"))
	if info, err := p.Fs.Stat(file); !isNamed && (errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir()) {
		return nil, nil
	}
	source, err := diag.ReadSource(p.Fs, file, file)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	stand, err := p.Simulate(ctx, master.ID, profile.Profile{}, node.Options{})
	if err != nil {
		return nil, err
	}
	defer stand.Close()
	data, err := p.Renderer.Data(ctx, stand.Env, minion.Template{Source: source, FullPath: file})
	nodes, isMapping := data.(*value.Dict)
	switch {
	case err != nil:
		return nil, stand.Secrets().Error(err)
	case len(stand.Guesses()) > 0:
		return nil, diag.Errorf(source.At(1), "a roster cannot ask the machine or the mine")
	case !isMapping && value.Truth(data):
		return nil, diag.Errorf(source.At(1), "a roster must be a mapping of nodes, but this is a %s", data.Type())
	}
	return nodes, nil
}

// listed returns the nodes of the roster and the accepted keys.
func (p *Project) listed() []string { return p.Roster.Names(func(*roster.Node) bool { return true }) }

// NamesIn returns the nodes that one of Salt's programs would reach. A site without its list has only the other kinds.
func (p *Project) NamesIn(list master.List) []string {
	joins := value.Truth(p.settings.Field("enable_ssh_minions"))
	names := p.Roster.Names(func(listed *roster.Node) bool {
		return list == master.Roster && listed.InRoster || list == master.Minions && listed.HasKey && !joins
	})
	// A roster that has come out empty must not stand for all of a master's minions.
	wantsRoster := list == master.Roster && (len(p.Roster) > 0 || value.Truth(p.settings.Field("roster_file")))
	if len(names) == 0 && !wantsRoster {
		return p.Names()
	}
	return slices.Clip(names)
}
