package overlay

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/host"
)

func (o *Overlay) Download(ctx context.Context, download host.Download) (host.Content, error) {
	if content, ok := o.fetched.Load(download); ok {
		return content.(host.Content), nil
	}
	asked := download
	asked.NoStore = download.NoStore || !o.options.KeepDownloads
	content, err := o.base.Download(ctx, asked)
	if err == nil && download.Digest != (host.Digest{}) {
		o.fetched.Store(download, content)
	}
	return content, err
}

// Getting no answer proves nothing once the overlay holds a change,
// which may be what starts the server or writes the client's certificate.
func (o *Overlay) Query(ctx context.Context, request host.Request) (host.Response, error) {
	response, err := o.base.Query(ctx, request)
	if err != nil && ctx.Err() == nil && !errors.Is(err, host.ErrDeferred) && o.hasChanges() {
		err = fmt.Errorf("%w; for now: %w", host.ErrDeferred, err)
	}
	return response, err
}

func (o *Overlay) hasChanges() bool {
	o.unitsMutex.Lock()
	defer o.unitsMutex.Unlock()
	return o.hasEffects() || o.writes.Load() > 0 || len(o.controlled) > 0
}

func (o *Overlay) Send(context.Context, host.Request) (host.Response, error) {
	return host.Response{}, host.ErrDeferred
}
