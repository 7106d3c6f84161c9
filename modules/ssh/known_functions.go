package ssh

import (
	"context"
	"strings"

	"golang.org/x/crypto/ssh/knownhosts"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type knower struct {
	User string `salt:"user" doc:"Whose known_hosts it is; by default the system's."`
	Name string `salt:"hostname,required" doc:"The server."`
}

type whereKnown struct {
	Config string `salt:"config" doc:"The file, relative to the user's home."`
	Port   int    `salt:"port" doc:"The server's port, if it is not 22."`
}

func (k knower) read(env *minion.Env, h host.Host, where whereKnown) (Known, error) {
	return Server{Name: k.Name, Port: where.Port, User: k.User, Config: where.Config}.Read(env.On(h))
}

func status(word string) *value.Dict { return value.NewDict().With("status", value.Str(word)) }

type getKnown struct {
	knower
	whereKnown
	Hashing
}

func (g getKnown) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	known, err := g.read(env, h, g.whereKnown)
	if err != nil {
		return nil, err
	}
	return g.Describe(known.Keys()), nil
}

type checkKnown struct {
	knower
	Key         string `salt:"key" doc:"The key that should be known."`
	Fingerprint string `salt:"fingerprint" doc:"Or its fingerprint."`
	whereKnown
	Hashing
}

func (c checkKnown) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	switch known, err := c.read(env, h, c.whereKnown); {
	case err != nil, known.Keys() == nil:
		return value.Str("add"), err
	case known.Has(Trust{Key: c.Key, Fingerprint: c.Fingerprint, Hashing: c.Hashing}):
		return value.Str("exists"), nil
	}
	return value.Str("update"), nil
}

type setKnown struct {
	knower
	Trust
}

func (s setKnown) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	known, err := s.read(env, h, whereKnown{s.Config, s.Port})
	if err != nil {
		return nil, err
	}
	old := known.Keys()
	if known.Has(s.Trust) {
		keys := value.NewList()
		for _, key := range old {
			keys.Append(value.Str(key.Key))
		}
		return status("exists").With("keys", keys), nil
	}
	learnt, err := known.Learn(ctx, h, s.Trust)
	return status("updated").With("old", s.Describe(old)).With("new", s.Describe(learnt)), err
}

type rmKnown struct {
	knower
	whereKnown
}

func (r rmKnown) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	known, err := r.read(env, h, r.whereKnown)
	if err != nil {
		return nil, err
	}
	return status("removed").With("comment", value.Str(r.Name+" is no longer in "+known.File())), known.Forget(h)
}

type receiveKnown struct {
	Name    string `salt:"hostname,required" doc:"The server."`
	Type    string `salt:"enc" doc:"The one type of key to ask for."`
	Port    int    `salt:"port" doc:"The server's port, if it is not 22."`
	Hash    bool   `salt:"hash_known_hosts" default:"true" doc:"Return a hash in place of the host's name."`
	Timeout int    `salt:"timeout" default:"5" doc:"The seconds to wait for the server."`
	Hashing
}

func (r receiveKnown) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	trust := Trust{Type: r.Type, Port: r.Port, Timeout: r.Timeout}
	if err := trust.Validate(); err != nil {
		return nil, err
	}
	keys, err := trust.scan(ctx, h, r.Name)
	for i := range keys {
		if r.Hash {
			keys[i].Hosts = knownhosts.HashHostname(keys[i].Hosts)
		}
	}
	return r.Describe(keys), err
}

type hostKeys struct {
	Dir          host.Path `salt:"keydir" default:"/etc/ssh" doc:"The directory of the keys."`
	Private      bool      `salt:"private" default:"true" doc:"Include the private keys."`
	Certificates bool      `salt:"certs" default:"true" doc:"Include the certificates."`
}

func (k hostKeys) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	members, err := h.ReadDir(k.Dir)
	keys := value.NewDict()
	for _, member := range members {
		rest, isKey := strings.CutPrefix(member.Name, "ssh_host_")
		kind, suffix, named := strings.Cut(rest, "_key")
		if isKey && named && (suffix == ".pub" || suffix == "" && k.Private || suffix == "-cert.pub" && k.Certificates) {
			text, _ := host.ReadFile(h, k.Dir.Join(member.Name)) // As with Salt, an unreadable key is empty.
			keys.With(kind+suffix, value.Str(strings.TrimSpace(string(text))))
		}
	}
	return keys, err
}
