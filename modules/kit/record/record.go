// Package record lets a preview and an offline run follow things that only a program can list and change,
// such as a database's roles or a firewall's rules.
package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
)

// Kind is a set of named records. T holds one record's properties, and must survive encoding/json: the
// names in its json tags are also what the setting simulate:resources takes.
type Kind[T any] struct {
	// Name is what one record is called, such as "database role". The journal stores it.
	Name string
	// Place names the server or the file, where there can be several. It holds no secret, and is empty for the usual one.
	Place string
	// Via tells apart the logins to one place, so that a wrong one cannot use another's listing. It is never shown.
	Via string
	// List asks the program for all records. It is called again only after an effect.
	List func(context.Context, *minion.Env) (map[string]T, error)
	// Get stands in for List where the records are too many to list. It returns nil for one that is not there.
	Get func(ctx context.Context, env *minion.Env, name string) (*T, error)
	// Stock is what a fresh installation has. It is the listing of a simulated node, and of a program that
	// an earlier state of a preview would install.
	Stock map[string]T
	// Reverse serves gosalt undo. Without it, the family calls Keep of the host, or its changes cannot be taken back.
	Reverse Reverser[T]
	// Prunable lets gosalt prune remove a record of the usual place, with the state that needs only its name for that.
	// It is for a kind that holds no data, and whose removal undo can take back.
	Prunable bool
}

// Thing identifies a record.
func (k Kind[T]) Thing(name string) host.Thing {
	return host.Thing{Kind: k.Name, Name: name, Place: k.Place}
}

// Find returns a record as earlier states have left it, or nil.
func (k Kind[T]) Find(ctx context.Context, env *minion.Env, name string) (*T, error) {
	if data, known := env.View().Recall(k.Thing(name)); known {
		return k.decode(name, data)
	}
	if k.Get != nil {
		found, err := k.Get(ctx, env, name)
		if !IsFresh(env.View(), err) {
			return found, err
		}
		return Pick(k.Stock, name), nil
	}
	listed, err := k.listed(ctx, env)
	return Pick(listed, name), err
}

// Need is Find for a record that must be there.
func (k Kind[T]) Need(ctx context.Context, env *minion.Env, name string) (*T, error) {
	found, err := k.Find(ctx, env, name)
	if found != nil || err != nil {
		return found, err
	}
	missing := &diag.Error{Cause: host.Lacks(k.Thing(name), "the %s does not exist", k.Thing(name))}
	if k.List == nil {
		return nil, missing
	}
	all, _ := k.All(ctx, env) // Find has just read the same listing
	return nil, missing.Suggest(name, maps.Keys(all))
}

// All returns the records as earlier states have left them. It needs List.
func (k Kind[T]) All(ctx context.Context, env *minion.Env) (map[string]T, error) {
	listed, err := k.listed(ctx, env)
	if err != nil {
		return nil, err
	}
	all := map[string]T{}
	maps.Copy(all, listed)
	for _, name := range env.View().Recalled(k.Name, k.Place) {
		found, err := k.Find(ctx, env, name)
		if err != nil {
			return nil, err
		}
		delete(all, name)
		if found != nil {
			all[name] = *found
		}
	}
	return all, nil
}

// Become runs change, after which the records are as wanted; a nil one is gone. On a simulated host, which
// runs no command, later states then find them so.
func (k Kind[T]) Become(ctx context.Context, h host.Host, wanted map[string]*T, change func(context.Context, host.Host) error) error {
	err := change(ctx, host.Foreseeing(h))
	if !errors.Is(err, host.ErrDeferred) {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		var data []byte
		if wanted[name] != nil {
			if data, err = json.Marshal(wanted[name]); err != nil {
				return err
			}
		}
		h.Foresee(k.Thing(name), data)
	}
	return nil
}

func (k Kind[T]) listed(ctx context.Context, env *minion.Env) (map[string]T, error) {
	return minion.LookAt(env, k.Name+"\x00"+k.Place+"\x00"+k.Via, func(view host.View) (map[string]T, error) {
		listed, err := k.List(ctx, env)
		if IsFresh(view, err) {
			return k.Stock, nil
		}
		return listed, err
	})
}

// IsFresh reports whether a question failed only because the program is simulated, or is yet to be installed.
func IsFresh(view host.View, err error) bool {
	if errors.Is(err, tool.ErrGuessed) || view.RunMode().IsOffline() && errors.Is(err, host.ErrDeferred) {
		return true
	}
	return errors.Is(err, fs.ErrNotExist) && len(view.Unforeseen()) > 0
}

func (k Kind[T]) decode(name string, data []byte) (*T, error) {
	if data == nil {
		return nil, nil
	}
	decoded := new(T)
	if err := json.Unmarshal(data, decoded); err != nil {
		return nil, fmt.Errorf("the %s: %w", k.Thing(name), err)
	}
	return decoded, nil
}

// Pick returns a copy of one record of a listing, or nil.
func Pick[T any](records map[string]T, name string) *T {
	if found, ok := records[name]; ok {
		return &found
	}
	return nil
}
