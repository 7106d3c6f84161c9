package image

import (
	"context"

	"gosalt/internal/host"
)

func (*Image) AskSocket(context.Context, host.Path, string) (string, error) {
	return "", host.ErrDeferred
}
