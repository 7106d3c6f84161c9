package overlay

import (
	"context"

	"gosalt/internal/host"
)

func (o *Overlay) System() host.System { return o.base.System() }

func (o *Overlay) Interfaces() ([]host.Interface, error) { return o.base.Interfaces() }

func (o *Overlay) LookupDNS(ctx context.Context, question host.Question) ([]string, error) {
	return o.base.LookupDNS(ctx, question)
}
