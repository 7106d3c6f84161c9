package gpg

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/gpg"
	"gosalt/modules/kit/sysconf"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type Absent struct {
	Selection
	RemoveEmpty bool `salt:"keyring_absent_if_empty" doc:"Remove the file of keyring once it holds no key."`
}

func (a *Absent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	ring, err := a.Open(env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	doomed, named, err := a.find(ctx, env, ring)
	if err != nil {
		return states.Plan{}, err
	}
	all, err := ring.All(ctx, env.Env)
	if err != nil {
		return states.Plan{}, err
	}
	changes := value.NewDict()
	var losses []string
	if named != nil {
		changes.With("deleted", value.Strings(named))
		losses = append(losses, strings.Join(named, ", ")+" from GPG keychain")
	}
	removesFile := a.RemoveEmpty && len(all) == len(doomed) && ring.File != "" && sysconf.Exists(env.View(), ring.File)
	if removesFile {
		changes.With("removed", value.Str(ring.File))
		losses = append(losses, fmt.Sprint("the empty keyring ", ring.File))
	}
	if losses == nil {
		ids := value.Texts(value.Strings(a.Keys).Items)
		return states.Unchanged("%s not found in GPG keychain", strings.Join(ids, ", ")), nil
	}
	what := strings.Join(losses, " and ")
	return step.Plan("Would have deleted "+what, "Deleted "+what, changes, func(ctx context.Context, h host.Host) error {
		for _, key := range doomed {
			if err := ring.Delete(ctx, h, key); err != nil {
				return err
			}
		}
		if !removesFile {
			return nil
		}
		return h.Remove(ring.File)
	}), nil
}

// find returns each key that is there once, and how the state names them.
func (a *Absent) find(ctx context.Context, env *states.Env, ring gpg.Ring) (keys []gpg.Key, named []string, err error) {
	seen := map[string]bool{}
	for _, id := range a.Keys {
		key, err := ring.Find(ctx, env.Env, id)
		if err != nil {
			return nil, nil, err
		}
		if key == nil || seen[key.ID] {
			continue
		}
		if err := key.CheckDeleting(); err != nil {
			return nil, nil, err
		}
		seen[key.ID] = true
		keys = append(keys, *key)
		named = append(named, string(id))
	}
	return keys, named, nil
}
