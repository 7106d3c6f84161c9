package x509

import (
	"bytes"
	"cmp"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/x509"
	"gosalt/states"
)

type PrivateKeyManaged struct {
	Target
	x509.Kind
	x509.KeyFormat
	New bool `salt:"new" doc:"Generate a key on every run; with prereq, whenever its certificate is renewed."`

	// anyKind says that the state names neither algo nor a size.
	anyKind bool
}

func (k *PrivateKeyManaged) Validate() (err error) {
	k.anyKind = k.Kind == x509.Kind{}
	if k.Kind, err = k.Complete(); err != nil {
		return err
	}
	return k.CheckFormat()
}

func (k *PrivateKeyManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	file, err := k.draft(env.View(), "private key", k.Passphrase)
	if err != nil {
		return states.Plan{}, err
	}
	if file.unwanted() {
		return k.notCreated(), nil
	}
	file.private = onlyKey
	old, err := k.compare(env, file)
	if err != nil {
		return states.Plan{}, err
	}
	return file.finish(ctx, env, func(_ context.Context, h host.Host) ([]byte, error) {
		if old != nil && file.Only("encoding", "passphrase") {
			return k.rewrite(file, *old)
		}
		key, err := k.Generate(h, string(k.Name)+string(file.data))
		if err != nil {
			return nil, err
		}
		if err := k.own(env, h, file.held(h, k.Passphrase), []string{key.Public.Fingerprint()}); err != nil {
			return nil, err
		}
		return k.Encode(key)
	})
}

// compare returns the file's key, or nil if that is not to be read.
func (k *PrivateKeyManaged) compare(env *states.Env, file *draft) (*x509.PrivateKey, error) {
	if k.New || len(bytes.TrimSpace(file.data)) == 0 {
		file.noteNew()
		return nil, nil
	}
	key, err := file.old.PrivateKey(env.View(), k.Passphrase)
	if err != nil {
		return nil, k.noteUnread(file, cmp.Or(file.fault, err))
	}
	file.NoteEncoding(file.old, k.Encoding)
	file.Flag("passphrase", k.Passphrase != "" && !key.Encrypted)
	if key.Kind == k.Kind || key.IsUnknown() {
		return &key, nil
	}
	if err := k.checkLoss(env, file.held(env.View(), k.Passphrase), nil); err != nil {
		if k.anyKind {
			return &key, nil
		}
		return nil, fmt.Errorf("the key is %s, not %s, but %w", key.Kind, k.Kind, err)
	}
	file.Note("algo", key.Kind.Algorithm != k.Algorithm, value.Str(k.Algorithm))
	file.Note("keysize", key.Kind.Algorithm == k.Algorithm, value.Int(k.Size))
	return &key, nil
}

// noteUnread plans to replace a file whose key cannot be read, or says in Salt's words why it stays.
func (k *PrivateKeyManaged) noteUnread(file *draft, fault error) error {
	isLocked := errors.Is(fault, x509.ErrPassphrase)
	reason := fmt.Sprintf("The existing file does not seem to be a private key: %v", fault)
	switch {
	case k.Overwrite:
		file.Flag("passphrase", isLocked)
		file.Note("replaced", !isLocked, value.Str(k.Name))
		return nil
	case isLocked && k.Passphrase == "":
		reason = "The existing file is encrypted"
	case isLocked:
		reason = "The provided passphrase cannot decrypt the private key"
	}
	return fmt.Errorf("%s. Pass overwrite: true to replace %s with a new key", reason, k.Name)
}

// rewrite keeps a key whose form alone is to change, since certificates depend on it. In PEM, the rest stays too.
func (k *PrivateKeyManaged) rewrite(file *draft, key x509.PrivateKey) ([]byte, error) {
	data, err := k.Encode(key)
	if err != nil || k.Encoding != x509.PEM {
		return data, err
	}
	blocks := slices.Clone(file.old.Blocks)
	blocks[slices.Index(blocks, file.old.Keys()[0])], _ = pem.Decode(data)
	return []byte(x509.EncodePEM(blocks...)), nil
}
