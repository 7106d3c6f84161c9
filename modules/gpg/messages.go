package gpg

import (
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

// Unlocking is the argument that says whether a private key has a passphrase.
type Unlocking struct {
	Locked bool `salt:"use_passphrase" doc:"Use the pillar's gpg_passphrase."`
}

func (u Unlocking) unlock(env *minion.Env, place Place) (ring Ring, passphrase string, err error) {
	if u.Locked {
		given := env.Pillar.Field("gpg_passphrase")
		if !value.Truth(given) {
			return Ring{}, "", errors.New("the pillar has no gpg_passphrase")
		}
		passphrase = value.Text(given)
	}
	if err := sysconf.OneLine("gpg_passphrase", passphrase); err != nil {
		return Ring{}, "", err
	}
	ring, err = place.Open(env)
	return ring, passphrase, err
}

// filter passes data through gpg, which changes no key by that, and so runs in a preview too.
func (u Unlocking) filter(ctx context.Context, env *minion.Env, at Place, in Input, words ...string) (string, error) {
	ring, passphrase, err := u.unlock(env, at)
	if err != nil {
		return "", err
	}
	if err := ring.checkKeyring(env.View()); err != nil {
		return "", err
	}
	if _, err := ring.keyring().Packets(ctx, env.View()); err != nil { // gpg would create it
		return "", err
	}
	data, err := in.read(env.View())
	if err != nil {
		return "", err
	}
	// gpg reads the first line as the passphrase, and the rest as the data.
	quiet := []string{"--no-random-seed-file", "--pinentry-mode", "loopback", "--passphrase-fd", "0", "--armor"}
	command := ring.command(slices.Concat(quiet, words)...)
	command.Stdin = passphrase + "\n" + string(data)
	result, err := env.View().Probe(ctx, command)
	switch {
	case err != nil:
		return "", err
	case result.Guessed:
		return "", tool.ErrGuessed
	case result.Status != 0:
		result.Stdout = "" // it may be the start of a secret
		return "", tool.Failure{Program: "gpg", Result: result}
	}
	return result.Stdout, nil
}

// Output holds the arguments that say where gpg's product goes.
type Output struct {
	Path host.Path `salt:"output" doc:"Write it to this file. A new one gets the mode 0600."`
	Bare bool      `salt:"bare" doc:"Return only the data, or False."`
}

func (o Output) deliver(h host.Host, noun, data string, failure error) (value.Value, error) {
	if _, err := refused(failure); err != nil {
		return nil, err
	}
	if failure == nil && o.Path != "" {
		if err := save(h, o.Path, data); err != nil {
			return nil, err
		}
	}
	comment := data
	switch {
	case o.Bare && failure != nil:
		return value.Bool(false), nil
	case o.Bare:
		return value.Str(data), nil
	case failure != nil:
		comment = failure.Error()
	case o.Path != "":
		comment = fmt.Sprintf("%s data has been written to %s", noun, o.Path)
	}
	return value.NewDict().With("res", value.Bool(failure == nil)).With("comment", value.Str(comment)), nil
}

func save(h host.Host, name host.Path, data string) error {
	path, err := h.Resolve(name)
	if err != nil {
		return err
	}
	var attrs host.Attrs
	if !sysconf.Exists(h, path) {
		attrs.Mode = new(host.Mode(0o600))
	}
	return h.PutFile(path, host.Bytes(data), attrs)
}

// Users name keys in any way that gpg knows, such as by a mail address: as a list, or as text with commas.
type Users []string

func (u *Users) DecodeArg(given value.Value) error {
	if text, ok := given.(value.Str); ok {
		given = value.Strings(strings.Split(string(text), ","))
	}
	return args.Decode((*[]string)(u), given)
}

type ExportKey struct {
	Keys   Users `salt:"keyids" doc:"The keys; by default all."`
	Secret bool  `salt:"secret" doc:"Export their private halves."`
	Place
	Unlocking
	Output
}

func (e ExportKey) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	action := "--export"
	if e.Secret {
		action = "--export-secret-keys"
	}
	text, err := e.filter(ctx, env, e.Place, Input{}, slices.Concat([]string{action, "--"}, e.Keys)...)
	if err == nil && text == "" {
		err = tool.Failure{Program: "gpg", Result: host.Result{Status: 2, Stderr: "nothing exported"}}
	}
	if e.Secret {
		env.Keyring.Secrets.Add(text)
	}
	return e.deliver(h, "Exported key", text, err)
}

type Sign struct {
	Place
	Key string `salt:"keyid" doc:"The key that signs; by default gpg's choice."`
	Input
	Path host.Path `salt:"output" doc:"Also write it to this file."`
	Unlocking
}

func (s Sign) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	words := []string{"--clearsign"}
	if s.Key != "" {
		words = append(words, "--local-user", s.Key)
	}
	text, err := s.filter(ctx, env, s.Place, s.Input, words...)
	if err != nil {
		return nil, err
	}
	return Output{Path: s.Path, Bare: true}.deliver(h, "Signed", text, nil)
}

type Encrypt struct {
	Place
	Recipients Users `salt:"recipients,required" doc:"The keys that can decrypt it."`
	Input
	Output
	Signer value.Value `salt:"sign" doc:"The key that also signs it, or true for gpg's choice."`
	Unlocking
	AlwaysTrust bool `salt:"always_trust" doc:"Accept recipients whose keys nobody trusted has certified."`
}

func (e Encrypt) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	// Without auto-key-locate, gpg looks for no unknown address on the web.
	words := []string{"--no-auto-key-locate", "--encrypt"}
	for _, recipient := range e.Recipients {
		words = append(words, "--recipient", recipient)
	}
	if value.Truth(e.Signer) {
		words = append(words, "--sign")
	}
	if value.Truth(e.Signer) && e.Signer != value.Bool(true) {
		words = append(words, "--local-user", value.Text(e.Signer))
	}
	if e.AlwaysTrust {
		words = append(words, "--trust-model", "always")
	}
	text, err := e.filter(ctx, env, e.Place, e.Input, words...)
	return e.deliver(h, "Encrypted", text, err)
}

type Decrypt struct {
	Place
	Input
	Output
	Unlocking
}

func (d Decrypt) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	text, err := d.filter(ctx, env, d.Place, d.Input, "--decrypt")
	env.Keyring.Secrets.Add(text)
	return d.deliver(h, "Decrypted", text, err)
}
