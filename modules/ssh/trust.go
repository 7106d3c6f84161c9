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
	"gosalt/internal/host/tool"
	"gosalt/modules/kit/sysconf"
)

// Trust holds the arguments that say which key of a server is right.
type Trust struct {
	Fingerprint string `salt:"fingerprint" doc:"The fingerprint that the server's key must have: hex between colons, or as ssh-keygen -l prints it."`
	Key         string `salt:"key" doc:"The key itself, so that the server is not asked. It needs enc."`
	Port        int    `salt:"port" doc:"The server's port, if it is not 22."`
	Type        string `salt:"enc" doc:"The type of the key, such as ssh-ed25519."`
	Config      string `salt:"config" doc:"The file, relative to the user's home; by default .ssh/known_hosts, or without a user /etc/ssh/ssh_known_hosts."`
	Hash        bool   `salt:"hash_known_hosts|hash_hostname" default:"true" doc:"Write a hash in place of the host's name."`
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
func (t Trust) scan(ctx context.Context, view host.ProcessView, name string) ([]HostKey, error) {
	argv := []string{"ssh-keyscan", "-T", strconv.Itoa(t.Timeout), "-p", strconv.Itoa(cmp.Or(t.Port, 22))}
	if wanted, err := keyType(t.Type); err == nil {
		argv = append(argv, "-t", wanted)
	}
	listing, err := tool.Ask(ctx, view, tool.Command(append(argv, "--", name)...))
	// Status 1 only says that no key came.
	if err != nil && !tool.Exited(err, 1) {
		return nil, err
	}
	return sysconf.Parse(listing, parseHostKey).Select(func(k *HostKey) bool { return k.Key != "" }), nil
}

func (t Trust) obtain(ctx context.Context, h host.Host, name string) ([]HostKey, error) {
	if t.Key != "" {
		wanted, err := typeOf(t.Key, t.Type)
		return []HostKey{{Type: wanted, Key: t.Key}}, err
	}
	keys, err := t.scan(ctx, h, name)
	switch {
	case err != nil:
		return nil, err
	case keys == nil && !h.RunMode().IsReal():
		// An earlier state may start the server, or give it its address.
		return nil, fmt.Errorf("%s sends no keys yet, so %w", name, host.ErrDeferred)
	case keys == nil:
		return nil, fmt.Errorf("unable to receive the keys of %s", name)
	}
	// A fingerprint vouches for one key, and not for others that arrive with it.
	keys = slices.DeleteFunc(keys, func(k HostKey) bool { return !t.accepts(&k) })
	if len(keys) == 0 {
		return nil, fmt.Errorf("none of the keys of %s has the fingerprint given", name)
	}
	return keys, nil
}
