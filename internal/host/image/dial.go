package image

import (
	"context"
	"net/netip"

	"gosalt/internal/host"
)

func (*Image) Dial(context.Context, string, netip.AddrPort) error { return host.ErrDeferred }
