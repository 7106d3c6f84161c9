package host

import (
	"context"
	"net/netip"
)

// Dialer tests whether a port answers.
type Dialer interface {
	// Dial connects by tcp and hangs up, or by udp awaits the answer to a datagram, until ctx ends.
	// A preview really does so. Offline, the answer is ErrDeferred.
	Dial(ctx context.Context, protocol string, to netip.AddrPort) error
}
