package gpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

type ListKeys struct{ Place }

func (l ListKeys) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return l.listing(ctx, env, false)
}

type ListSecretKeys struct{ Place }

func (l ListSecretKeys) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return l.listing(ctx, env, true)
}

func (p Place) listing(ctx context.Context, env *minion.Env, onlySecret bool) (value.Value, error) {
	ring, err := p.Open(env)
	if err != nil {
		return nil, err
	}
	keys, err := ring.All(ctx, env)
	if err != nil {
		return nil, err
	}
	return listOf(slices.DeleteFunc(keys, func(key Key) bool { return onlySecret && !key.Secret })), nil
}

// Naming holds the arguments of which one names a key.
type Naming struct {
	ID          ID `salt:"keyid" doc:"The key's ID, of 8 or 16 hex digits."`
	Fingerprint ID `salt:"fingerprint" doc:"Its fingerprint instead."`
}

func (n Naming) Validate() error {
	if (n.ID == "") == (n.Fingerprint == "") {
		return errors.New("either keyid or fingerprint is needed")
	}
	return nil
}

func (n Naming) id() ID { return cmp.Or(n.ID, n.Fingerprint) }

func (n Naming) find(ctx context.Context, env *minion.Env, place Place) (Ring, *Key, error) {
	ring, err := place.Open(env)
	if err != nil {
		return Ring{}, nil, err
	}
	key, err := ring.Find(ctx, env, n.id())
	return ring, key, err
}

type GetKey struct {
	Naming
	Place
}

func (g GetKey) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return g.get(ctx, env, false)
}

type GetSecretKey struct{ GetKey }

func (g GetSecretKey) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return g.get(ctx, env, true)
}

func (g GetKey) get(ctx context.Context, env *minion.Env, onlySecret bool) (value.Value, error) {
	_, key, err := g.find(ctx, env, g.Place)
	if err != nil {
		return nil, err
	}
	if key == nil || onlySecret && !key.Secret {
		return value.Bool(false), nil
	}
	return key.data(), nil
}

type ReadKey struct {
	Path        host.Path   `salt:"path" doc:"A file of keys."`
	Text        value.Value `salt:"text" doc:"Their text instead."`
	Fingerprint ID          `salt:"fingerprint" doc:"Describe only the key with this fingerprint."`
	ID          ID          `salt:"keyid" doc:"Describe only the key with this ID."`
	Place
}

func (r ReadKey) Validate() error { return Input{r.Text, r.Path}.Validate() }

func (r ReadKey) Call(ctx context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	var ids []ID
	if id := cmp.Or(r.Fingerprint, r.ID); id != "" {
		ids = []ID{id}
	}
	_, offer, err := r.offer(ctx, env, Input{r.Text, r.Path}, ids)
	if err != nil {
		return nil, err
	}
	return listOf(offer.Keys), nil
}

func (p Place) offer(ctx context.Context, env *minion.Env, input Input, ids []ID) (Ring, Offer, error) {
	ring, err := p.Open(env)
	if err != nil {
		return Ring{}, Offer{}, err
	}
	data, err := input.read(env.View())
	if err != nil {
		return Ring{}, Offer{}, err
	}
	offer, err := ring.Read(ctx, env.View(), data, ids...)
	return ring, offer, err
}

type ImportKey struct {
	Input
	Place
	Select IDs `salt:"select" doc:"Import only the public keys with these IDs or fingerprints."`
}

func (i ImportKey) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	ring, offer, err := i.offer(ctx, env, i.Input, i.Select)
	if err != nil {
		return refused(err)
	}
	fingerprints := value.NewList()
	if offer.Keys == nil {
		return outcome(true, "After filtering, no keys to import were left.").With("fingerprints", fingerprints), nil
	}
	imported, err := ring.Import(ctx, h, offer)
	if err != nil {
		return refused(err)
	}
	for _, key := range offer.Keys {
		fingerprints.Append(value.Str(key.Fingerprint))
	}
	message := "Successfully imported key(s)."
	if imported != nil && !slices.ContainsFunc(imported, func(one Imported) bool { return one.Reason != 0 }) {
		message = "Key(s) already exist in keychain."
	}
	return outcome(true, "%s", message).With("fingerprints", fingerprints), nil
}

// IDs is a list, or text with commas.
type IDs []ID

func (i *IDs) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	if text, ok := given.(value.Str); ok {
		given = value.Strings(strings.Split(string(text), ","))
	}
	return args.Decode((*[]ID)(i), given)
}

type ReceiveKeys struct {
	Server string `salt:"keyserver" doc:"By default keys.openpgp.org."`
	Keys   IDs    `salt:"keys,required" doc:"Their IDs or fingerprints."`
	Place
}

func (r ReceiveKeys) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	ring, err := r.Open(env)
	if err != nil {
		return nil, err
	}
	imported, err := ring.Receive(ctx, env, h, r.Server, r.Keys...)
	messages := value.NewList()
	for _, one := range imported {
		what := "updated"
		if one.Reason == 0 {
			what = "already exists in keychain"
		} else if one.Reason%2 == 1 {
			what = "added to keychain"
		}
		messages.Append(value.Str(fmt.Sprintf("Key %s %s", one.Fingerprint, what)))
	}
	if _, err := refused(err); err != nil {
		return nil, err
	}
	if err != nil {
		messages.Append(value.Str(err.Error()))
	}
	return value.NewDict().With("res", value.Bool(err == nil)).With("message", messages), nil
}

type TrustKey struct {
	Naming
	Trust Trust `salt:"trust_level,required" doc:"expired, unknown, not_trusted, marginally, fully or ultimately."`
	Place
}

func (t TrustKey) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	ring, key, err := t.find(ctx, env, t.Place)
	if err != nil {
		return nil, err
	}
	if key == nil {
		return outcome(false, "Key %s not in GPG keychain", t.id()), nil
	}
	if err := ring.SetTrust(ctx, h, *key, t.Trust); err != nil {
		return refused(err)
	}
	done := outcome(true, "Setting ownership trust to %s.", t.Trust.phrase())
	return done.With("fingerprint", value.Str(key.Fingerprint)), nil
}

type DeleteKey struct {
	Naming
	Secret bool `salt:"delete_secret" doc:"Also remove its private half."`
	Place

	// gpg asks for no passphrase to delete a key.
	_ args.Inert `salt:"use_passphrase"`
}

func (d DeleteKey) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	ring, key, err := d.find(ctx, env, d.Place)
	if err != nil {
		return nil, err
	}
	if key == nil {
		return outcome(false, "Key not available in keychain."), nil
	}
	if err := key.CheckDeleting(); err != nil && !d.Secret {
		return outcome(false, "%v", err), nil
	}
	if err := ring.Delete(ctx, h, *key); err != nil {
		return refused(err)
	}
	return outcome(true, "Public key for %s deleted", key.Fingerprint), nil
}

type CreateKey struct {
	Type         string `salt:"key_type" default:"RSA" doc:"The algorithm."`
	Length       string `salt:"key_length" doc:"The bits; by default gpg's choice."`
	Name         string `salt:"name_real" default:"Autogenerated Key" doc:"The owner's name."`
	Comment      string `salt:"name_comment" default:"Generated by SaltStack" doc:"A comment after it."`
	Email        string `salt:"name_email" doc:"The owner's mail address."`
	SubkeyType   string `salt:"subkey_type" doc:"The algorithm of a subkey."`
	SubkeyLength string `salt:"subkey_length" doc:"Its bits."`
	Expires      string `salt:"expire_date" doc:"A date, or a span such as 2y; by default never."`
	Unlocking
	Place
}

func (c CreateKey) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	ring, passphrase, err := c.unlock(env, c.Place)
	if err != nil {
		return nil, err
	}
	command := ring.command("--status-fd", "1", "--pinentry-mode", "loopback", "--generate-key")
	if passphrase == "" {
		command.Stdin = "%no-protection\n"
	}
	for _, line := range [][2]string{
		{"Key-Type", c.Type}, {"Key-Length", c.Length}, {"Subkey-Type", c.SubkeyType}, {"Subkey-Length", c.SubkeyLength},
		{"Name-Real", c.Name}, {"Name-Comment", c.Comment}, {"Name-Email", c.Email}, {"Expire-Date", c.Expires},
		{"Passphrase", passphrase},
	} {
		if err := sysconf.OneLine(line[0], line[1]); err != nil {
			return nil, err
		}
		if line[1] != "" {
			command.Stdin += line[0] + ": " + line[1] + "\n"
		}
	}
	if err := ring.prepare(h); err != nil {
		return nil, err
	}
	ring.keep(ctx, h)
	status, err := tool.Run(ctx, h, command)
	if err != nil {
		return refused(err)
	}
	_, created, _ := strings.Cut(status, "KEY_CREATED ")
	_, fingerprint := sysconf.CutWord(created)
	fingerprint, _, _ = strings.Cut(fingerprint, "\n")
	return outcome(true, "GPG key pair successfully generated.").With("fingerprint", value.Str(fingerprint)), nil
}
