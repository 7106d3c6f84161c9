package etcd

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/modules/http"
)

// v3 is the API's third version, reached through its JSON gateway.
type v3 struct {
	base host.Request
	// packed values are MessagePack, as Salt writes them by default.
	packed bool
}

// message has the fields of all the requests that are made.
type message struct {
	Key      []byte `json:"key,omitempty"`
	RangeEnd []byte `json:"range_end,omitempty"`
	KeysOnly bool   `json:"keys_only,omitempty"`
	Value    []byte `json:"value,omitempty"`
	Lease    string `json:"lease,omitempty"`
	TTL      int    `json:"TTL,omitempty"`
	Name     string `json:"name,omitempty"`
	Password string `json:"password,omitempty"`
}

// reply has the fields of all their answers.
type reply struct {
	KVs []struct {
		Key, Value []byte
		Lease      string
	}
	ID, Token string
}

func (s *v3) send(ctx context.Context, via http.Sender, method string, body message) (answer reply, err error) {
	if login := (message{Name: s.base.Username, Password: s.base.Password}); login.Name != "" {
		anonymous := v3{base: s.base}
		anonymous.base.Username = ""
		anonymous.base.Password = ""
		if answer, err = anonymous.send(ctx, via, "auth/authenticate", login); err != nil {
			return answer, err
		}
		s.base = anonymous.base
		s.base.Header = map[string]string{"Authorization": answer.Token}
	}
	request := s.base
	request.Method = "POST"
	request.URL += "/v3/" + method
	request.Body, err = json.Marshal(body)
	if err == nil {
		err = http.Exchange(ctx, via, request, &answer)
	}
	return answer, err
}

func (s *v3) get(ctx context.Context, view host.NetworkView, key string) (*Entry, error) {
	answer, err := s.send(ctx, view.Query, "kv/range", message{Key: []byte(key)})
	if len(answer.KVs) == 0 {
		return nil, err
	}
	text := string(answer.KVs[0].Value)
	if s.packed {
		text = unpack(text)
	}
	return &Entry{Value: text, stored: string(answer.KVs[0].Value), expires: answer.KVs[0].Lease != ""}, nil
}

func (s *v3) set(ctx context.Context, h host.NetworkWriter, key, text string, ttl time.Duration) error {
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

// rangeBelow ends at "0", which follows "/". A plain prefix would take /apple along with /app.
func rangeBelow(key string) message {
	folder := folderOf(key)
	return message{Key: []byte(folder), RangeEnd: []byte(strings.TrimSuffix(folder, "/") + "0")}
}

func (s *v3) below(ctx context.Context, view host.NetworkView, key string) ([]string, error) {
	question := rangeBelow(key)
	question.KeysOnly = true
	answer, err := s.send(ctx, view.Query, "kv/range", question)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, pair := range answer.KVs {
		keys = append(keys, string(pair.Key))
	}
	return keys, nil
}

func (s *v3) remove(ctx context.Context, h host.NetworkWriter, key string, recurse bool) error {
	_, err := s.send(ctx, h.Send, "kv/deleterange", message{Key: []byte(key)})
	if err == nil && recurse {
		_, err = s.send(ctx, h.Send, "kv/deleterange", rangeBelow(key))
	}
	return err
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

func (s *v3) restore(ctx context.Context, h host.NetworkWriter, key string, old *Entry) error {
	if old == nil {
		return s.remove(ctx, h, key, false)
	}
	_, err := s.send(ctx, h.Send, "kv/put", message{Key: []byte(key), Value: []byte(old.stored)})
	return err
}
