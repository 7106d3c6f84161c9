package ssh

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh/knownhosts"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

// HostKey is a line of known_hosts. A comment, an authority and a revoked key have no Key.
type HostKey struct {
	Hosts, Type, Key string
	// hashed is nil if Hosts is plain text.
	hashed *hashedName
}

func parseHostKey(line string) HostKey {
	words := strings.Fields(line)
	if len(words) < 3 || words[0][0] == '#' || words[0][0] == '@' {
		return HostKey{}
	}
	return HostKey{Hosts: words[0], Type: words[1], Key: words[2], hashed: parseHashedName(words[0])}
}

// names reports whether the line spells out one of these names. A pattern, which serves other hosts too, does not.
func (k *HostKey) names(names []string) bool {
	if k.hashed != nil {
		return k.hashed.among(names)
	}
	for other := range strings.SplitSeq(k.Hosts, ",") {
		if slices.ContainsFunc(names, func(name string) bool { return len(other) == len(name) && strings.EqualFold(other, name) }) {
			return true
		}
	}
	return false
}

// Describe returns keys as Salt's functions do, or None.
func (h Hashing) Describe(keys []HostKey) value.Value {
	if keys == nil {
		return value.None
	}
	described := value.NewList()
	for _, k := range keys {
		described.Append(value.NewDict().With("hostname", value.Str(k.Hosts)).With("key", value.Str(k.Key)).
			With("enc", value.Str(k.Type)).With("fingerprint", value.Str(h.fingerprint(k.Key))))
	}
	return described
}

// Server is an SSH server, and the file that knows it.
type Server struct {
	Name string
	Port int
	// User is empty for the system's file.
	User, Config string
}

func (s Server) label() string {
	if s.Port == 0 || s.Port == 22 {
		return strings.ToLower(s.Name)
	}
	return fmt.Sprintf("[%s]:%d", strings.ToLower(s.Name), s.Port)
}

// File returns the file as it is written in messages.
func (s Server) File() string {
	if s.User == "" {
		return cmp.Or(s.Config, "/etc/ssh/ssh_known_hosts")
	}
	return cmp.Or(s.Config, ".ssh/known_hosts")
}

// Known is what a file knows of one server.
type Known struct {
	Server
	table *sysconf.Table[HostKey]
	owner *host.User
}

// Read looks the server up.
func (s Server) Read(env *minion.Env) (known Known, err error) {
	known.Server = s
	if err := sysconf.OneWord("a host's name", s.Name); err != nil {
		return known, err
	}
	if s.User != "" {
		if known.owner, err = lookUp(env.View(), s.User); err != nil {
			return known, err
		}
	}
	path, err := locate(known.owner, s.File())
	if err != nil {
		return known, err
	}
	known.table, err = sysconf.Read(env, path, parseHostKey)
	return known, err
}

// Keys returns the server's keys.
func (k Known) Keys() []HostKey { return k.table.Select(k.isNamed()) }

// Has reports whether the server has a key that is trusted. Names come second, as each hashed one costs an HMAC.
func (k Known) Has(t Trust) bool {
	isNamed := k.isNamed()
	return k.table.Index(func(key *HostKey) bool { return t.accepts(key) && isNamed(key) }) >= 0
}

// isNamed matches the server's lines. A name with commas, as formulas write for a host and its address,
// matches the lines of each.
func (s Server) isNamed() func(*HostKey) bool {
	labels := s.labels()
	return func(k *HostKey) bool { return k.names(labels) }
}

func (s Server) labels() (labels []string) {
	for name := range strings.SplitSeq(s.Name, ",") {
		if name != "" {
			labels = append(labels, Server{Name: name, Port: s.Port}.label())
		}
	}
	return labels
}

// Forget removes the server's lines.
func (k Known) Forget(h host.Host) error {
	k.table.Delete(k.isNamed())
	return save(h, k.table, k.owner)
}

// Learn records the server's keys, in place of older ones of their types, and returns them.
func (k Known) Learn(ctx context.Context, h host.Host, t Trust) ([]HostKey, error) {
	keys, err := t.obtain(ctx, h, k.Name)
	if err != nil {
		return nil, err
	}
	isNamed := k.isNamed()
	for i, key := range keys {
		k.table.Delete(func(old *HostKey) bool { return old.Type == key.Type && isNamed(old) })
		keys[i].Hosts = strings.Join(k.labels(), ",")
		if !t.Hash || strings.ContainsAny(k.Name, "*?!") {
			k.table.Append(keys[i].Hosts + " " + key.Type + " " + key.Key)
			continue
		}
		for _, label := range k.labels() {
			line := k.table.NewLine(knownhosts.HashHostname(label) + " " + key.Type + " " + key.Key)
			line.Entry.hashed.plain = label
			k.table.SetLines(append(slices.Clip(k.table.Lines), line))
		}
	}
	return keys, save(h, k.table, k.owner)
}
