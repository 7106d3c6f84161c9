// Package grains works out the facts of a node, each group when a template first asks for it.
package grains

import (
	"context"

	"gosalt/internal/config"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// New returns the lazy grains of a machine. The static ones take precedence over those detected.
func New(_ context.Context, settings *config.Config, _ host.View, static *value.Dict) *value.Dict {
	grains := value.NewDict().With("id", value.Str(settings.ID))
	for _, entry := range value.DeepCopy(static).Entries() {
		grains.Put(entry)
	}
	return grains
}
