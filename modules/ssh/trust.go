package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/modules/kit/sysconf"
)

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
