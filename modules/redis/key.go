package redis

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/connection"
	"gosalt/modules/kit/record"
)

// Entry is what a key holds.
type Entry struct {
	Value string `json:"value,omitempty"`
	// Type is empty for a string.
	Type string `json:"type,omitempty"`
	// ExpireAt is in seconds since 1970, or 0 for never.
	ExpireAt int64 `json:"expireat,omitempty"`
}

// Keys are too many to list.
func (c Client) Keys() record.Kind[Entry] {
	place := connection.Place(c.host, c.port, usualPort)
	if c.db != 0 {
		place = strings.TrimSpace(place + " db " + strconv.Itoa(c.db))
	}
	return record.Kind[Entry]{Name: "Redis key", Place: place, Get: c.get, Reverse: c.reverse}
}

func (c Client) get(ctx context.Context, env *minion.Env, key string) (*Entry, error) {
	// MGET, unlike GET, takes a key of any type.
	replies, err := c.ask(ctx, env.View(),
		request{"TYPE", key}, request{"MGET", key}, request{"TIME"}, request{"PTTL", key})
	if err != nil {
		return nil, err
	}
	entry := &Entry{Type: value.Text(replies[0].at(0))}
	switch entry.Type {
	case "none":
		return nil, nil
	case "string":
		entry = &Entry{Value: value.Text(replies[1].at(0))}
	}
	if left := replies[3].number(0); left >= 0 {
		now := time.Unix(replies[2].number(0), replies[2].number(1)*int64(time.Microsecond))
		entry.ExpireAt = now.Add(time.Duration(left) * time.Millisecond).Round(time.Second).Unix()
	}
	return entry, nil
}

// reverse does not look at a key's term, which each run starts anew.
func (c Client) reverse(_ context.Context, _ *minion.Env, _ host.Host, change record.Change[Entry]) (host.Reversal, error) {
	key := change.Name
	back := []request{{"DEL", key}}
	if old := change.Old; old != nil && old.Type != "" {
		return host.Reversal{Lost: host.DataIsGone}, nil
	} else if old != nil {
		back = setting(key, old.Value, old.ExpireAt)
	}
	reversal := host.Stepping(c.command([]request{{"TYPE", key}, {"MGET", key}}), c.command(back))
	reversal.Look.Prefix = `"`
	return reversal, nil
}

func setting(key, text string, expireAt int64) []request {
	if expireAt == 0 {
		return []request{{"SET", key, text}}
	}
	return []request{{"SET", key, text}, {"EXPIREAT", key, strconv.FormatInt(expireAt, 10)}}
}

// Expiry says when a key goes. Without one, a key that keeps its value keeps its term.
type Expiry struct {
	Expire   int64 `salt:"expire" doc:"The seconds after which the key expires. Each run starts them anew, which is no change."`
	ExpireAt int64 `salt:"expireat" doc:"When it expires, in seconds since 1970. This beats expire."`
}

// Set is for a key that has just been looked for, which shows that the database exists: redis-cli would go on in
// another.
func (c Client) Set(ctx context.Context, env *minion.Env, h host.Host, key, text string, expiry Expiry) error {
	wanted := Entry{Value: text, ExpireAt: expiry.ExpireAt}
	requests := setting(key, text, expiry.ExpireAt)
	if expiry.ExpireAt == 0 && expiry.Expire != 0 {
		requests[0] = append(requests[0], "EX", strconv.FormatInt(expiry.Expire, 10))
		wanted.ExpireAt = time.Now().Unix() + expiry.Expire
	}
	c.Keys().Keep(ctx, env, h, key, &wanted)
	return c.Keys().Become(ctx, h, map[string]*Entry{key: &wanted}, func(ctx context.Context, h host.Host) error {
		_, err := c.run(ctx, h, requests...)
		return err
	})
}

// Deletion returns nil if none of the keys exists.
func (c Client) Deletion(ctx context.Context, env *minion.Env, keys []string) (*record.Adjustment, error) {
	gone := map[string]*Entry{}
	for _, key := range keys {
		entry, err := c.Keys().Find(ctx, env, key)
		if err != nil {
			return nil, err
		}
		if entry != nil {
			gone[key] = nil
		}
	}
	if len(gone) == 0 {
		return nil, nil
	}
	names := slices.Sorted(maps.Keys(gone))
	remove := func(ctx context.Context, h host.Host) error {
		c.Keys().KeepAll(ctx, env, h, gone)
		_, err := c.run(ctx, h, append(request{"DEL"}, names...))
		return err
	}
	return &record.Adjustment{
		Changes: value.NewDict().With("deleted", value.Strings(names)),
		Make:    func(ctx context.Context, h host.Host) error { return c.Keys().Become(ctx, h, gone, remove) },
	}, nil
}
