package ssh

import (
	"context"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/cp"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[authKeys]("ssh.auth_keys", "Describes the authorized keys of one user, several or all."),
		modules.Define[checkAuthKey]("ssh.check_key", "Tells what a key needs: add, update or exists."),
		modules.Define[setAuthKey]("ssh.set_auth_key", "Adds or updates an authorized key."),
		modules.Define[rmAuthKey]("ssh.rm_auth_key", "Removes an authorized key."),
		modules.Define[setFromFile]("ssh.set_auth_key_from_file", "Authorizes the keys of a source."),
		modules.Define[rmFromFile]("ssh.rm_auth_key_from_file", "Removes the authorized keys that a source holds."),
		modules.Define[getKnown]("ssh.get_known_host_entries", "Describes the known keys of a server."),
		modules.Define[receiveKnown]("ssh.recv_known_host_entries", "Asks a server for its keys."),
		modules.Define[checkKnown]("ssh.check_known_host", "Tells what a server's entry needs: add, update or exists."),
		modules.Define[setKnown]("ssh.set_known_host", "Records the key of a server."),
		modules.Define[rmKnown]("ssh.rm_known_host", "Forgets the keys of a server."),
		modules.Define[hostKeys]("ssh.host_keys", "Returns this machine's own keys."),
	}
}

type authKeys struct {
	Users value.Value `salt:"user" doc:"A user, or a list of them; by default all."`
	KeysFile
	Hashing
}

func (a authKeys) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	var names []string
	switch given := value.OrNone(a.Users).(type) {
	case value.NoneType:
		users, err := h.Users()
		if err != nil {
			return nil, err
		}
		for _, user := range users {
			names = append(names, user.Name)
		}
	case *value.List:
		names = value.Texts(given.Items)
	default:
		return a.describe(env.On(h), value.Text(given))
	}
	all := value.NewDict()
	for _, name := range names {
		keys, err := a.describe(env.On(h), name)
		if err != nil {
			return nil, err
		}
		if keys.Len() > 0 {
			all.With(name, keys)
		}
	}
	return all, nil
}

func (a authKeys) describe(env *minion.Env, user string) (*value.Dict, error) {
	described := value.NewDict()
	keys, err := a.Read(env, user)
	if err != nil {
		_, err = host.OrAbsent(host.Info{}, err) // An unknown user has no keys.
		return described, err
	}
	for _, g := range keys.Select(func(g *Grant) bool { return checkKey(g.Key) == nil }) {
		options := value.NewList()
		for rest := g.Options; rest != ""; {
			var option string
			option, rest = cutOutsideQuotes(rest, ",")
			options.Append(value.Str(option))
		}
		described.With(g.Key, value.NewDict().With("enc", value.Str(g.Type)).With("comment", value.Str(g.Comment)).
			With("options", options).With("fingerprint", value.Str(a.fingerprint(g.Key))))
	}
	return described, nil
}

type account struct {
	User string `salt:"user,required" doc:"Whom the keys log in as."`
}

func (a account) set(env *minion.Env, h host.Host, file KeysFile, grants ...Grant) (value.Value, error) {
	keys, err := file.Read(env.On(h), a.User)
	if err != nil {
		return nil, err
	}
	outcome := keys.Set(grants...)
	return [...]value.Str{"no change", "new", "replace"}[outcome], keys.Save(h)
}

func (a account) remove(env *minion.Env, h host.Host, file KeysFile, grants ...Grant) (value.Value, error) {
	keys, err := file.Read(env.On(h), a.User)
	if err != nil || !keys.Remove(grants...) {
		return value.Str("Key not present"), err
	}
	return value.Str("Key removed"), keys.Save(h)
}

type accountKey struct {
	account
	Key string `salt:"key,required" doc:"The key, in base64."`
}

type setAuthKey struct {
	accountKey
	Details
	KeysFile
	Hashing

	_ args.Inert `salt:"cache_keys"`
}

func (s setAuthKey) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	grant, err := s.Grant(s.Key)
	if err != nil {
		return nil, err
	}
	return s.set(env, h, s.KeysFile, grant)
}

type checkAuthKey setAuthKey

func (c checkAuthKey) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	grant, err := c.Grant(c.Key)
	if err != nil {
		return nil, err
	}
	keys, err := c.Read(env.On(h), c.User)
	if err != nil {
		return nil, err
	}
	return [...]value.Str{"exists", "add", "update"}[keys.Set(grant)], nil
}

type rmAuthKey struct {
	accountKey
	KeysFile
	Hashing
}

func (r rmAuthKey) Call(_ context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return r.remove(env, h, r.KeysFile, Grant{Key: r.Key})
}

type setFromFile struct {
	account
	Source string `salt:"source,required" doc:"The URL or path of a file of keys."`
	KeysFile
	cp.Environment
	Hashing
}

func (s setFromFile) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	grants, err := Details{}.Fetch(ctx, env.In(s.Saltenv), s.Source)
	if err != nil {
		return nil, err
	}
	return s.set(env, h, s.KeysFile, grants...)
}

type rmFromFile setFromFile

func (r rmFromFile) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	grants, err := Details{}.Fetch(ctx, env.In(r.Saltenv), r.Source)
	if err != nil {
		return nil, err
	}
	return r.remove(env, h, r.KeysFile, grants...)
}
