package http

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"time"

	"gosalt/internal/host"
)

// APIError is a JSON service's refusal, in its own words.
type APIError struct {
	Status  int    `json:"-"`
	Message string `json:"message"`
	URL     string `json:"-"`
}

func (e APIError) Error() string {
	return fmt.Sprintf("%s answered with status %d: %s", e.URL, e.Status, e.Message)
}

// Is takes 404 for something missing, which an earlier state of a preview may yet supply.
func (e APIError) Is(target error) bool { return target == fs.ErrNotExist && e.Status == 404 }

// Sender is a host's Send or, for a request that changes nothing, its Query.
type Sender func(context.Context, host.Request) (host.Response, error)

// Exchange sends a request to a service that speaks JSON, and reads its answer into the pointer reply.
func Exchange(ctx context.Context, send Sender, request host.Request, reply any) error {
	request.Timeout = time.Minute
	request.Direct = true
	response, err := send(ctx, request)
	if err != nil {
		return err
	}
	if response.Status/100 != 2 {
		refusal := APIError{Status: response.Status, URL: host.PublicURL(request.URL)}
		_ = json.Unmarshal(response.Body, &refusal) // a proxy's page has no message
		return refusal
	}
	if err := json.Unmarshal(response.Body, reply); err != nil {
		return fmt.Errorf("cannot read the answer of %s: %w", host.PublicURL(request.URL), err)
	}
	return nil
}
