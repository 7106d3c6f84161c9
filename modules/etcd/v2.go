package etcd

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"gosalt/internal/host"
	"gosalt/modules/http"
)

// v2 is the API's second version, which Salt uses by default.
type v2 struct {
	base host.Request
}

type node struct {
	Key, Value string
	Dir        bool
	TTL        int
	Nodes      []node
}

// send returns nil for a key that is not there.
func (s v2) send(ctx context.Context, via http.Sender, method, key, query string, form url.Values) (*node, error) {
	request := s.base
	request.Method = method
	request.Body = []byte(form.Encode())
	request.URL += (&url.URL{Path: "/v2/keys" + key, RawQuery: query}).String()
	request.Header = map[string]string{"Content-Type": "application/x-www-form-urlencoded"}
	var reply struct{ Node node }
	err := http.Exchange(ctx, via, request, &reply)
	if refusal, ok := errors.AsType[http.APIError](err); ok && refusal.Status == 404 {
		if refusal.Message == "" {
			return nil, fmt.Errorf("%s does not serve version 2 of etcd's API; set etcd.require_v2 to false", s.base.URL)
		}
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &reply.Node, nil
}

func (s v2) get(ctx context.Context, view host.NetworkView, key string) (*Entry, error) {
	found, err := s.send(ctx, view.Query, "GET", key, "quorum=true", nil)
	if found == nil {
		return nil, err
	}
	return &Entry{Value: found.Value, Folder: found.Dir, expires: found.TTL != 0}, nil
}

func (s v2) below(ctx context.Context, view host.NetworkView, key string) ([]string, error) {
	found, err := s.send(ctx, view.Query, "GET", key, "quorum=true&recursive=true", nil)
	if found == nil {
		return nil, err
	}
	var keys []string
	for queue := found.Nodes; len(queue) > 0; queue = append(queue[1:], queue[0].Nodes...) {
		keys = append(keys, queue[0].Key)
	}
	return keys, nil
}

func (s v2) set(ctx context.Context, h host.NetworkWriter, key, text string, ttl time.Duration) error {
	form := url.Values{"value": {text}}
	if ttl > 0 {
		form.Set("ttl", strconv.Itoa(int(ttl.Seconds())))
	}
	_, err := s.send(ctx, h.Send, "PUT", key, "", form)
	return err
}

func (s v2) remove(ctx context.Context, h host.NetworkWriter, key string, recurse bool) error {
	_, err := s.send(ctx, h.Send, "DELETE", key, "recursive="+strconv.FormatBool(recurse), nil)
	return err
}

// restore removes a folder only if that is empty.
func (s v2) restore(ctx context.Context, h host.NetworkWriter, key string, old *Entry) (err error) {
	switch {
	case old == nil:
		_, err = s.send(ctx, h.Send, "DELETE", key, "dir=true", nil)
	case old.Folder:
		_, err = s.send(ctx, h.Send, "PUT", key, "dir=true", nil)
	default:
		err = s.set(ctx, h, key, old.Value, 0)
	}
	return err
}
