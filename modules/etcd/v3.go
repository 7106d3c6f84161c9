package etcd

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/modules/http"
)

// v3 is the store of the API's third version, reached through its JSON gateway.
type v3 struct {
	base host.Request
	// packed values are MessagePack, as Salt writes them by default.
	packed bool
}

// message has the fields of all the requests that are made.
type message struct {
	Key       []byte `json:"key,omitempty"`
	RangeEnd  []byte `json:"range_end,omitempty"`
	CountOnly bool   `json:"count_only,omitempty"`
	Value     []byte `json:"value,omitempty"`
	Lease     string `json:"lease,omitempty"`
	TTL       int    `json:"TTL,omitempty"`
	Name      string `json:"name,omitempty"`
	Password  string `json:"password,omitempty"`
}

// reply has the fields of all their answers. The gateway writes numbers as text, and leaves out a zero.
type reply struct {
	KVs            []struct{ Value []byte }
	ID, Token      string
	Deleted, Count int `json:",string"`
}

func (s *v3) send(ctx context.Context, via http.Sender, method string, body message) (answer reply, err error) {
	if login := (message{Name: s.base.Username, Password: s.base.Password}); login.Name != "" {
		s.base.Username, s.base.Password = "", ""
		if answer, err = s.send(ctx, via, "auth/authenticate", login); err != nil {
			return answer, err
		}
		s.base.Header = map[string]string{"Authorization": answer.Token}
	}
	request := s.base
	request.Method, request.URL = "POST", s.base.URL+"/v3/"+method
	if request.Body, err = json.Marshal(body); err == nil {
		err = http.Exchange(ctx, via, request, &answer)
	}
	return answer, err
}

func (s *v3) Get(ctx context.Context, view host.NetworkView, key string) (*string, error) {
	answer, err := s.send(ctx, view.Query, "kv/range", message{Key: []byte(key)})
	if len(answer.KVs) == 0 {
		return nil, err
	}
	text := string(answer.KVs[0].Value)
	if s.packed {
		text = unpack(text)
	}
	return &text, err
}

func (s *v3) Set(ctx context.Context, h host.NetworkWriter, key, text string, ttl time.Duration) error {
	if s.packed {
		text = packHeader(len(text)) + text
	}
	put := message{Key: []byte(key), Value: []byte(text)}
	if ttl > 0 {
		lease, err := s.send(ctx, h.Send, "lease/grant", message{TTL: int(ttl.Seconds())})
		if err != nil {
			return err
		}
		put.Lease = lease.ID
	}
	_, err := s.send(ctx, h.Send, "kv/put", put)
	return err
}

func (s *v3) Has(ctx context.Context, view host.NetworkView, key string, recurse bool) (bool, error) {
	return s.overRanges(ctx, view.Query, "kv/range", message{Key: []byte(key), CountOnly: true}, recurse)
}

func (s *v3) Remove(ctx context.Context, h host.NetworkWriter, key string, recurse bool) (bool, error) {
	return s.overRanges(ctx, h.Send, "kv/deleterange", message{Key: []byte(key)}, recurse)
}

// overRanges sends a message for its key and, with recurse, for those below. It reports whether any was there.
func (s *v3) overRanges(ctx context.Context, via http.Sender, method string, own message, recurse bool) (found bool, err error) {
	ranges := []message{own}
	if folder := strings.TrimRight(string(own.Key), "/"); recurse && folder == "" {
		return false, errors.New("the root cannot be removed")
	} else if recurse {
		// "0" follows "/". A plain prefix would take /apple along with /app.
		ranges = append(ranges, message{Key: []byte(folder + "/"), RangeEnd: []byte(folder + "0"), CountOnly: own.CountOnly})
	}
	for _, keys := range ranges {
		answer, err := s.send(ctx, via, method, keys)
		if err != nil {
			return found, err
		}
		found = found || answer.Deleted+answer.Count > 0
	}
	return found, nil
}

// packHeader returns what MessagePack puts before a text of that size.
func packHeader(size int) string {
	switch {
	case size < 1<<5:
		return string([]byte{0xa0 | byte(size)})
	case size < 1<<8:
		return string([]byte{0xd9, byte(size)})
	case size < 1<<16:
		return string(binary.BigEndian.AppendUint16([]byte{0xda}, uint16(size)))
	}
	return string(binary.BigEndian.AppendUint32([]byte{0xdb}, uint32(size)))
}

// unpack returns packed text, and any other value as it is.
func unpack(stored string) string {
	for _, size := range [...]int{1, 2, 3, 5} {
		if size <= len(stored) && stored[:size] == packHeader(len(stored)-size) {
			return stored[size:]
		}
	}
	return stored
}
