package ssh

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
	"gosalt/modules/ssh"
	"gosalt/states"
)

const ownerSeparator = " of "

func (a Access) place() string { return a.Config + ownerSeparator + a.User }

// things leaves out what is no key, such as the name of a state with a source.
func (a Access) things(keys ...string) (things []host.Thing) {
	for _, text := range keys {
		if grant, err := a.Grant(text); err == nil {
			things = append(things, host.Thing{Kind: host.KeyThing, Name: grant.Fingerprint(), Place: a.place()})
		}
	}
	return things
}

// Minds holds for any key of the file if there is a source, and otherwise for the state's own.
func (a Access) Minds(key host.Thing) bool {
	return key.Kind == host.KeyThing && key.Place == a.place() && (a.Source != "" || slices.Contains(a.things(a.Name), key))
}

func (p AuthPresent) Owns() []host.Thing { return p.things(p.Name) }

func (m AuthManage) Owns() []host.Thing { return m.things(m.Keys...) }

func (Access) Records() record.Shape { return record.InFiles(host.KeyThing) }

func (Access) Seek(_ context.Context, env *minion.Env, key host.Thing) (bool, error) {
	found, err := find(env, key)
	return found.Name != "", err
}

// find returns the arguments that name a key. They have no Name if it is gone.
func find(env *minion.Env, key host.Thing) (found Access, err error) {
	found.Config, found.User, _ = strings.Cut(key.Place, ownerSeparator)
	keys, err := found.Read(env, found.User)
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	if err != nil {
		return found, err
	}
	for _, grant := range keys.Select(func(g *ssh.Grant) bool { return g.Key != "" && g.Fingerprint() == key.Name }) {
		found.Name = grant.Type + " " + grant.Key
	}
	return found, nil
}

func (AuthAbsent) Prunes(_ context.Context, env *minion.Env, key host.Thing, _ []host.Thing) (*value.Dict, error) {
	if key.Kind != host.KeyThing {
		return nil, nil
	}
	found, err := find(env, key)
	if err != nil {
		return nil, err
	}
	return value.NewDict().With("name", value.Str(found.Name)).With("user", value.Str(found.User)).With("config", value.Str(found.Config)), nil
}

func (KnownAbsent) Twin() states.Twin {
	return states.Twin{Kind: "SSH host key", Place: "user", Prefix: "the known hosts of ", Prunable: true}
}

// Owns leaves out a key in another file or for another port, which a user's name does not lead to.
func (p KnownPresent) Owns() []host.Thing {
	if p.Config != "" || p.Port != 0 {
		return nil
	}
	return []host.Thing{KnownAbsent{}.Twin().Thing(p.Name, p.User)}
}
