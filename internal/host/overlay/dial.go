package overlay

import (
	"context"
	"net/netip"
)

func (o *Overlay) Dial(ctx context.Context, protocol string, to netip.AddrPort) error {
	return o.base.Dial(ctx, protocol, to)
}
