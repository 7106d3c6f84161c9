package overlay

import (
	"context"

	"gosalt/internal/host"
)

// System implements host.SystemView.
func (o *Overlay) System() host.System { return o.base.System() }

// Interfaces implements host.SystemView.
func (o *Overlay) Interfaces() ([]host.Interface, error) { return o.base.Interfaces() }

// LookupDNS implements host.SystemView.
func (o *Overlay) LookupDNS(ctx context.Context, question host.Question) ([]string, error) {
	return o.base.LookupDNS(ctx, question)
}
