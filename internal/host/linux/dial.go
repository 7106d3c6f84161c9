package linux

import (
	"context"
	"net"
	"net/netip"
)

func (*Host) Dial(ctx context.Context, protocol string, to netip.AddrPort) error {
	connection, err := new(net.Dialer).DialContext(ctx, protocol, to.String())
	if err != nil {
		return err
	}
	defer connection.Close()
	if protocol != "udp" {
		return nil
	}
	defer context.AfterFunc(ctx, func() { connection.Close() })()
	if _, err := connection.Write([]byte("\n")); err != nil {
		return err
	}
	_, err = connection.Read(make([]byte, 1))
	return err
}
