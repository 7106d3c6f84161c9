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
	host host.Host
	base host.Request
	// packed values are MessagePack, as Salt writes them by default.
	packed bool
}

// message has the fields of all the requests that are made.
type message struct {
	Key      []byte `json:"key,omitempty"`
	RangeEnd []byte `json:"range_end,omitempty"`
	Value    []byte `json:"value,omitempty"`
	Lease    string `json:"lease,omitempty"`
	TTL      int    `json:"TTL,omitempty"`
	Name     string `json:"name,omitempty"`
	Password string `json:"password,omitempty"`
}

// reply has the fields of all their answers. The gateway writes numbers as text, and leaves out a zero.
type reply struct {
	KVs                []struct{ Value []byte }
	ID, Deleted, Token string
}

func (s *v3) send(ctx context.Context, method string, body message) (answer reply, err error) {
	if login := (message{Name: s.base.Username, Password: s.base.Password}); login.Name != "" {
		s.base.Username, s.base.Password = "", ""
		if answer, err = s.send(ctx, "auth/authenticate", login); err != nil {
			return answer, err
		}
		s.base.Header = map[string]string{"Authorization": answer.Token}
	}
	request := s.base
	request.Method, request.URL = "POST", s.base.URL+"/v3/"+method
	if request.Body, err = json.Marshal(body); err == nil {
		err = http.Exchange(ctx, s.host, request, &answer)
	}
	return answer, err
}

func (s *v3) Get(ctx context.Context, key string) (*string, error) {
	answer, err := s.send(ctx, "kv/range", message{Key: []byte(key)})
	if len(answer.KVs) == 0 {
		return nil, err
	}
	text := string(answer.KVs[0].Value)
	if s.packed {
		text = unpack(text)
	}
	return &text, err
}

func (s *v3) Set(ctx context.Context, key, text string, ttl time.Duration) error {
	if s.packed {
		text = packHeader(len(text)) + text
	}
	put := message{Key: []byte(key), Value: []byte(text)}
	if ttl > 0 {
		lease, err := s.send(ctx, "lease/grant", message{TTL: int(ttl.Seconds())})
		if err != nil {
			return err
		}
		put.Lease = lease.ID
	}
	_, err := s.send(ctx, "kv/put", put)
	return err
}

func (s *v3) Remove(ctx context.Context, key string, recurse bool) (removed bool, err error) {
	ranges := []message{{Key: []byte(key)}}
	if folder := strings.TrimRight(key, "/"); recurse && folder == "" {
		return false, errors.New("the root cannot be removed")
	} else if recurse {
		// "0" follows "/". A plain prefix would take /apple along with /app.
		ranges = append(ranges, message{Key: []byte(folder + "/"), RangeEnd: []byte(folder + "0")})
	}
	for _, keys := range ranges {
		answer, err := s.send(ctx, "kv/deleterange", keys)
		if err != nil {
			return removed, err
		}
		removed = removed || answer.Deleted != "" && answer.Deleted != "0"
	}
	return removed, nil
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
