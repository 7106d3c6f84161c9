package host

import "context"

// SocketView asks a server that listens on a Unix socket, and hangs up after its answer.
type SocketView interface {
	// AskSocket sends a request that changes nothing. A preview really does so. Offline, the answer is ErrDeferred.
	AskSocket(ctx context.Context, socket Path, request string) (answer string, err error)
}

// SocketWriter gives such a server orders.
type SocketWriter interface {
	// TellSocket sends any other request. A simulated host answers ErrDeferred.
	TellSocket(ctx context.Context, socket Path, request string) (answer string, err error)
}
