package overlay

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/host"
)

// A change in the overlay may be what starts the server.
func (o *Overlay) AskSocket(ctx context.Context, socket host.Path, request string) (string, error) {
	answer, err := o.base.AskSocket(ctx, socket, request)
	if err != nil && ctx.Err() == nil && !errors.Is(err, host.ErrDeferred) && o.hasChanges() {
		return "", fmt.Errorf("%w; for now: %w", host.ErrDeferred, err)
	}
	return answer, err
}

func (*Overlay) TellSocket(context.Context, host.Path, string) (string, error) {
	return "", host.ErrDeferred
}
