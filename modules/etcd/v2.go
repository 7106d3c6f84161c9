package etcd

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/modules/http"
)

// v2 is the store of the API's second version, which Salt uses by default.
type v2 struct {
	base host.Request
}

func (s v2) send(ctx context.Context, via http.Sender, method, key, query string, form url.Values) (text *string, found bool, err error) {
	request := s.base
	request.Method, request.Body = method, []byte(form.Encode())
	request.URL += (&url.URL{Path: "/v2/keys/" + strings.TrimLeft(key, "/"), RawQuery: query}).String()
	request.Header = map[string]string{"Content-Type": "application/x-www-form-urlencoded"}
	var reply struct{ Node struct{ Value *string } }
	err = http.Exchange(ctx, via, request, &reply)
	if refusal, ok := errors.AsType[http.APIError](err); ok && refusal.Status == 404 {
		if refusal.Message == "" {
			return nil, false, fmt.Errorf("%s does not serve version 2 of etcd's API; set etcd.require_v2 to false", s.base.URL)
		}
		return nil, false, nil
	}
	return reply.Node.Value, err == nil, err
}

func (s v2) Get(ctx context.Context, view host.NetworkView, key string) (*string, error) {
	text, _, err := s.send(ctx, view.Query, "GET", key, "quorum=true", nil)
	return text, err
}

func (s v2) Has(ctx context.Context, view host.NetworkView, key string, _ bool) (bool, error) {
	_, found, err := s.send(ctx, view.Query, "GET", key, "quorum=true", nil)
	return found, err
}

func (s v2) Set(ctx context.Context, h host.NetworkWriter, key, text string, ttl time.Duration) error {
	form := url.Values{"value": {text}}
	if ttl > 0 {
		form.Set("ttl", strconv.Itoa(int(ttl.Seconds())))
	}
	_, _, err := s.send(ctx, h.Send, "PUT", key, "", form)
	return err
}

func (s v2) Remove(ctx context.Context, h host.NetworkWriter, key string, recurse bool) (bool, error) {
	_, found, err := s.send(ctx, h.Send, "DELETE", key, "recursive="+strconv.FormatBool(recurse), nil)
	return found, err
}
