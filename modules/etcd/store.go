package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
)

// Entry is what a key holds. Only the API's second version has folders.
type Entry struct {
	Value  string `json:"value,omitempty"`
	Folder bool   `json:"folder,omitempty"`

	// stored is the value as the third version holds it, which may be packed.
	stored  string
	expires bool
}

func (e Entry) Expires() bool { return e.expires }

// api is one version of the protocol.
type api interface {
	// get returns nil for a key that is not there.
	get(ctx context.Context, view host.NetworkView, key string) (*Entry, error)
	// below lists the keys that start with key and a slash.
	below(ctx context.Context, view host.NetworkView, key string) ([]string, error)
	set(ctx context.Context, h host.NetworkWriter, key, text string, ttl time.Duration) error
	remove(ctx context.Context, h host.NetworkWriter, key string, recurse bool) error
	// restore makes a key as it was, which may be nil.
	restore(ctx context.Context, h host.NetworkWriter, key string, old *Entry) error
}

// Store is a server's keys, as earlier states have left them.
type Store struct {
	api  api
	keys record.Kind[Entry]
	// tree says that keys are paths, as in the API's second version.
	tree bool
}

// Keys are those of no server in particular.
func Keys() record.Kind[Entry] { return record.Kind[Entry]{Name: "etcd key"} }

func newStore(version api, place string, tree bool) Store {
	keys := Keys()
	keys.Place = place
	keys.Get = func(ctx context.Context, env *minion.Env, key string) (*Entry, error) {
		return version.get(ctx, env.View(), key)
	}
	keys.Reverse = reverser(version)
	return Store{api: version, tree: tree, keys: keys}
}

func reverser(version api) record.Reverser[Entry] {
	return func(ctx context.Context, _ *minion.Env, h host.Host, change record.Change[Entry]) (host.Reversal, error) {
		if change.Old != nil && change.Old.expires {
			return host.Reversal{Lost: "it was to expire"}, nil
		}
		actions, err := host.Capture(h, func(h host.Host) error {
			_, err := version.get(ctx, h, change.Name)
			return errors.Join(err, version.restore(ctx, h, change.Name, change.Old))
		})
		if err != nil {
			return host.Reversal{}, err
		}
		actions[0].MayFail = true // the second version answers 404 for a missing key
		reversal := host.Reversal{Look: actions[0], Pick: `"value":"(?:[^"\\]|\\.)*"|"count":"1"`, Back: actions[1:]}
		if cmp.Or(change.Old, change.New).Folder {
			reversal.Pick = `^\{"action"`
		}
		return reversal, nil
	}
}

func (s Store) canonical(key string) string {
	if s.tree {
		return path.Clean("/" + key)
	}
	return key
}

// Get returns nil for a key that is not there.
func (s Store) Get(ctx context.Context, env *minion.Env, key string) (*Entry, error) {
	return s.keys.Find(ctx, env, s.canonical(key))
}

// Set lets the key expire after a ttl that is not zero.
func (s Store) Set(ctx context.Context, env *minion.Env, h host.Host, key, text string, ttl time.Duration) error {
	key = s.canonical(key)
	wanted := map[string]*Entry{key: {Value: text}}
	for folder := path.Dir(key); s.tree && folder != "/"; folder = path.Dir(folder) {
		wanted[folder] = &Entry{Folder: true}
	}
	s.keys.KeepAll(ctx, env, h, wanted)
	return s.keys.Become(ctx, h, wanted, func(ctx context.Context, h host.Host) error { return s.api.set(ctx, h, key, text, ttl) })
}

// Removal is the deletion of a key.
type Removal struct {
	// Keys are all that it takes along, sorted.
	Keys []string
	// Run is for a Removal that has Keys.
	Run func(context.Context, host.Host) error
}

// PlanRemoval changes nothing.
func (s Store) PlanRemoval(ctx context.Context, env *minion.Env, key string, recurse bool) (Removal, error) {
	key = s.canonical(key)
	if recurse && strings.Trim(key, "/") == "" {
		return Removal{}, errors.New("the root cannot be removed")
	}
	own, err := s.Get(ctx, env, key)
	if err != nil {
		return Removal{}, err
	}
	if own != nil && own.Folder && !recurse {
		return Removal{}, fmt.Errorf("%s is a directory; set recurse to remove it", key)
	}
	var doomed []string
	if recurse {
		if doomed, err = s.below(ctx, env.View(), key); err != nil {
			return Removal{}, err
		}
	}
	if own != nil {
		doomed = append(doomed, key)
	}
	slices.Sort(doomed)
	doomed = slices.Compact(doomed)
	gone := map[string]*Entry{}
	for _, name := range doomed {
		gone[name] = nil
	}
	return Removal{Keys: doomed, Run: func(ctx context.Context, h host.Host) error {
		if own != nil && own.Folder {
			host.KeepLost(ctx, h, s.keys.Thing(key+"/**/_*"), "if there was one, it is gone, since etcd lists no such keys")
		}
		// Undo goes backwards, and must make a folder before its keys.
		for _, name := range slices.Backward(doomed) {
			s.keys.Keep(ctx, env, h, name, nil)
		}
		return s.keys.Become(ctx, h, gone, func(ctx context.Context, h host.Host) error { return s.api.remove(ctx, h, key, recurse) })
	}}, nil
}

func (s Store) below(ctx context.Context, view host.View, key string) ([]string, error) {
	var listed []string
	if !view.RunMode().IsOffline() {
		var err error
		if listed, err = s.api.below(ctx, view, key); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(append(listed, view.Recalled(s.keys.Name, s.keys.Place)...), func(name string) bool {
		data, known := view.Recall(s.keys.Thing(name))
		return known && data == nil || !strings.HasPrefix(name, folderOf(key))
	}), nil
}

func folderOf(key string) string { return strings.TrimRight(key, "/") + "/" }
