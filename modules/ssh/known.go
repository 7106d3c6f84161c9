package ssh

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/sysconf"
)

// HostKey is a line of known_hosts. A comment, an authority and a revoked key have no Key.
type HostKey struct {
	Hosts, Type, Key string
	// salt and digest stand for the name of a hashed line.
	salt, digest []byte
	// plain is the name of a hashed line that this run wrote or matched, which spares an HMAC at each later look-up.
	plain string
}

func parseHostKey(line string) HostKey {
	words := strings.Fields(line)
	if len(words) < 3 || words[0][0] == '#' || words[0][0] == '@' {
		return HostKey{}
	}
	k := HostKey{Hosts: words[0], Type: words[1], Key: words[2]}
	if hashed, ok := strings.CutPrefix(k.Hosts, "|1|"); ok {
		salt, digest, _ := strings.Cut(hashed, "|")
		// A malformed hash matches no name.
		k.salt, _ = base64.StdEncoding.DecodeString(salt)
		k.digest, _ = base64.StdEncoding.DecodeString(digest)
	}
	return k
}

func hashName(salt []byte, name string) []byte {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(name))
	return mac.Sum(nil)
}

// names reports whether the line spells out this name. A pattern, which serves other hosts too, does not.
func (k *HostKey) names(name string) bool {
	if k.plain != "" {
		return k.plain == name
	}
	if len(k.digest) > 0 {
		if hmac.Equal(k.digest, hashName(k.salt, name)) {
			k.plain = name
		}
		return k.plain != ""
	}
	for other := range strings.SplitSeq(k.Hosts, ",") {
		if len(other) == len(name) && strings.EqualFold(other, name) {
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
	return func(k *HostKey) bool { return slices.ContainsFunc(labels, k.names) }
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

// Trust holds the arguments that say which key of a server is right.
type Trust struct {
	Fingerprint string `salt:"fingerprint" doc:"The fingerprint that the server's key must have: hex between colons, or as ssh-keygen -l prints it."`
	Key         string `salt:"key" doc:"The key itself, so that the server is not asked. It needs enc."`
	Port        int    `salt:"port" doc:"The server's port, if it is not 22."`
	Type        string `salt:"enc" doc:"The type of the key, such as ssh-ed25519."`
	Config      string `salt:"config" doc:"The file, relative to the user's home; by default .ssh/known_hosts, or without a user /etc/ssh/ssh_known_hosts."`
	Hash        bool   `salt:"hash_known_hosts" default:"true" doc:"Write a hash in place of the host's name."`
	Timeout     int    `salt:"timeout" default:"5" doc:"The seconds to wait for the server."`
	Hashing
}

// Validate implements args.Validator.
func (t Trust) Validate() (err error) {
	switch {
	case t.Key != "" && t.Type == "":
		return errors.New("key needs enc")
	case t.Key != "" && t.Fingerprint != "" && !t.matches(t.Key, t.Fingerprint):
		return errors.New("key does not have the fingerprint given")
	case t.Type != "":
		_, err = keyType(t.Type)
	}
	if t.Key != "" {
		err = cmp.Or(err, checkKey(t.Key))
	}
	return cmp.Or(err, t.Hashing.Validate())
}

// accepts reports whether a key is one that the arguments ask for.
func (t Trust) accepts(k *HostKey) bool {
	switch {
	case t.Key != "":
		return k.Key == t.Key
	case t.Fingerprint != "":
		return t.matches(k.Key, t.Fingerprint)
	case t.Type == "":
		return true
	}
	wanted, _ := keyType(t.Type) // Validate has checked it.
	return k.Type == wanted || t.Type == "ecdsa" && strings.HasPrefix(k.Type, "ecdsa-")
}

// scan asks a server for its keys.
func (t Trust) scan(ctx context.Context, h host.Host, name string) ([]HostKey, error) {
	argv := []string{"ssh-keyscan", "-T", strconv.Itoa(t.Timeout), "-p", strconv.Itoa(cmp.Or(t.Port, 22))}
	if wanted, err := keyType(t.Type); err == nil {
		argv = append(argv, "-t", wanted)
	}
	result, err := h.Run(ctx, host.Command{Argv: append(argv, "--", name)})
	return sysconf.Parse(result.Stdout, parseHostKey).Select(func(k *HostKey) bool { return k.Key != "" }), err
}

func (t Trust) obtain(ctx context.Context, h host.Host, name string) ([]HostKey, error) {
	if t.Key != "" {
		wanted, err := keyType(t.Type)
		return []HostKey{{Type: wanted, Key: t.Key}}, err
	}
	keys, err := t.scan(ctx, h, name)
	if err != nil || keys == nil {
		return nil, cmp.Or(err, fmt.Errorf("unable to receive the keys of %s", name))
	}
	// A fingerprint vouches for one key, and not for others that arrive with it.
	if keys = slices.DeleteFunc(keys, func(k HostKey) bool { return !t.accepts(&k) }); len(keys) == 0 {
		return nil, fmt.Errorf("none of the keys of %s has the fingerprint given", name)
	}
	return keys, nil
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
			line := k.table.NewLine(hashed(label) + " " + key.Type + " " + key.Key)
			line.Entry.plain = label
			k.table.SetLines(append(slices.Clip(k.table.Lines), line))
		}
	}
	return keys, save(h, k.table, k.owner)
}

func hashed(name string) string {
	salt := make([]byte, sha1.Size)
	_, _ = rand.Read(salt) // It never fails.
	return "|1|" + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(hashName(salt, name))
}
