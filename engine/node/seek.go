package node

import (
	"context"
	"errors"

	"gosalt/internal/host"
	"gosalt/states"
	"gosalt/states/all"
)

// seek looks for a record that no state of the run names.
func (n *Node) seek(ctx context.Context, record host.Thing) (bool, error) {
	if goal := n.Site.States.GoalOf(record); goal != nil {
		return goal.Has(ctx, n.Env, record.Name)
	}
	for _, definition := range all.States() {
		if seeker, ok := definition.New().(states.Seeker); ok && seeker.Records().Kind == record.Kind {
			return seeker.Seek(ctx, n.Env, record)
		}
	}
	return false, errors.ErrUnsupported
}
