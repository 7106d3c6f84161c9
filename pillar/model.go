package pillar

import (
	"context"

	"github.com/spf13/afero"

	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// Model is a reclass inventory.
type Model struct {
	*reclass.Inventory
	// Options are passed for every node.
	Options reclass.NodeOptions
	// Propagate lets references see the pillar so far.
	Propagate bool
}

// OpenModel opens an inventory, with options as reclass-config.yml holds them.
func OpenModel(fsys afero.Fs, settings reclass.Settings, options *value.Dict) (Model, error) {
	if err := settings.Apply(options); err != nil {
		return Model{}, err
	}
	settings.NodeListSeesParameters = true
	inventory, err := reclass.Open(fsys, settings)
	return Model{Inventory: inventory, Propagate: settings.PropagatePillarDataToReclass}, err
}

type modelSource struct {
	Model
	sources *Sources
}

func (m modelSource) Read(ctx context.Context, env *minion.Env) (Pillar, error) {
	options := m.Options
	options.Overrides = m.sources.Set
	if m.Propagate {
		options.Input = env.Pillar
	}
	node, err := m.Node(env.Config.ID, options)
	if err != nil {
		return Pillar{}, err
	}
	read := Pillar{
		Data: value.DeepCopy(node.Pillar()), Applications: node.Applications,
		ListedAt: map[string]diag.Pos{}, Warnings: diag.Split(node.Warnings()),
	}
	if m.sources.OmitApplications {
		read.Applications = nil
	}
	for _, application := range read.Applications {
		read.ListedAt[application] = node.ListedAt(application)
	}
	if _, err = env.Keyring.Decrypt(ctx, read.Data); err != nil {
		return read, err
	}
	return read, m.openSOPS(ctx, env.Keyring, node, read.Data)
}

func (m modelSource) Paths() []string { return m.Folders() }

// Salvage returns what the models can still say of a node that does not resolve: one top-level key, and
// where possible its classes.
func (s *Sources) Salvage(name, key string) (*value.Dict, error) {
	salvaged := value.NewDict()
	for _, model := range s.Models {
		options := model.Options
		options.Overrides = s.Set
		part, err := model.Salvage(name, options, key)
		if err != nil {
			return nil, err
		}
		value.Update(salvaged, part, false)
	}
	return salvaged, nil
}
