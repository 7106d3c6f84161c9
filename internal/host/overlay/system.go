package overlay

import (
	"context"

	"gosalt/internal/host"
)

// System implements host.SystemView.
func (o *Overlay) System() host.System {
	system := o.base.System()
	system.InMemory = true
	return system
}

// Interfaces implements host.SystemView.
func (o *Overlay) Interfaces() ([]host.Interface, error) { return o.base.Interfaces() }

// LookupDNS implements host.SystemView.
func (o *Overlay) LookupDNS(ctx context.Context, question host.Question) ([]string, error) {
	return o.base.LookupDNS(ctx, question)
}
