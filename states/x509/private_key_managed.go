package x509

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
)

type PrivateKeyManaged struct {
	Target
	Algorithm  string `salt:"algo" doc:"The kind of key: rsa, the default, ec or ed25519."`
	Size       int    `salt:"bits|keysize" doc:"The size: for rsa 2048 by default, and for ec 256, 384 or 521."`
	Passphrase string `salt:"passphrase" doc:"Encrypt the key with this."`
	Cipher     string `salt:"cipher" default:"aes_128_cbc" doc:"The encryption: aes_128_cbc, aes_192_cbc, aes_256_cbc or des_ede3_cbc."`
	New        bool   `salt:"new" doc:"Generate a key on every run; with prereq, whenever its certificate is renewed."`
	Format

	_ args.Inert `salt:"verbose|text"`

	// anyKind says that the state names neither algo nor a size.
	anyKind bool
}

func (k *PrivateKeyManaged) Validate() error {
	k.anyKind = k.Algorithm == "" && k.Size == 0
	k.Algorithm = cmp.Or(k.Algorithm, "rsa")
	switch k.Algorithm {
	case "rsa":
		k.Size = cmp.Or(k.Size, 2048)
		if k.Size < 1024 || k.Size > 16384 {
			return errors.New("an rsa key has from 1024 to 16384 bits")
		}
	case "ec":
		k.Size = cmp.Or(k.Size, 256)
		if curveOf(k.Size) == nil {
			return errors.New("an ec key has 256, 384 or 521 bits")
		}
	case "ed25519":
	case "ed448":
		return fmt.Errorf("algo ed448 is %w", args.ErrUnsupported)
	default:
		return fmt.Errorf("algo must be rsa, ec or ed25519, not %s", k.Algorithm)
	}
	if cipherNamed(k.Cipher) == 0 {
		return fmt.Errorf("cipher %s is %w", k.Cipher, args.ErrUnsupported)
	}
	if k.Encoding == "der" && k.Passphrase != "" {
		return fmt.Errorf("a passphrase with the encoding der is %w", args.ErrUnsupported)
	}
	return nil
}

func (k *PrivateKeyManaged) kind() string {
	if k.Algorithm == "ed25519" {
		return k.Algorithm
	}
	return fmt.Sprint(k.Algorithm, "-", k.Size)
}

func (k *PrivateKeyManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	file, err := k.draft(env.View(), "private key", k.Format)
	if err != nil {
		return states.Plan{}, err
	}
	if file.unwanted() {
		return k.notCreated(), nil
	}
	file.private = true
	old, err := k.compare(env, file)
	if err != nil {
		return states.Plan{}, err
	}
	return file.finish(ctx, env, func(h host.Host) ([]*pem.Block, error) {
		if old.Signer != nil && file.onlyChanges("encoding", "passphrase") {
			return k.rewrite(file, old)
		}
		block, err := k.generate(h, file.data)
		if err != nil {
			return nil, err
		}
		if err := k.own(env, h, keysIn(h, file.data, k.Passphrase), keysIn(h, pem.EncodeToMemory(block), "")); err != nil {
			return nil, err
		}
		return []*pem.Block{block}, k.encrypt(block)
	})
}

// compare returns the file's key, or the zero key if that is not to be read.
func (k *PrivateKeyManaged) compare(env *states.Env, file *draft) (privateKey, error) {
	if k.New || len(bytes.TrimSpace(file.data)) == 0 {
		file.noteNew()
		return privateKey{}, nil
	}
	key, err := parsePrivateKey(env.View(), file.blocks, k.Passphrase)
	if err != nil && !k.Overwrite {
		return privateKey{}, fmt.Errorf("cannot read the key in %s: %w; set overwrite to replace the file", k.Name, err)
	}
	if err != nil {
		file.flag("passphrase", errors.Is(err, errPassphrase))
		file.note("replaced", !errors.Is(err, errPassphrase), value.Str(k.Name))
		return privateKey{}, nil
	}
	file.noteEncoding()
	file.flag("passphrase", k.Passphrase != "" && !key.encrypted)
	// DER has no place for the kind that a stand-in stands for.
	if key.kind == k.kind() || isPlaceholder(key.kind) || simulated(env.View()) && isDER(file.data) && key.kind == "ed25519" {
		return key, nil
	}
	if err := k.checkLoss(env, keysIn(env.View(), file.data, k.Passphrase), nil); err != nil {
		if k.anyKind {
			return key, nil
		}
		return privateKey{}, fmt.Errorf("the key is %s, not %s, but %w", key.kind, k.kind(), err)
	}
	algorithm, _, _ := strings.Cut(key.kind, "-")
	file.note("algo", algorithm != k.Algorithm, value.Str(k.Algorithm))
	file.note("keysize", algorithm == k.Algorithm, value.Int(k.Size))
	return key, nil
}

func (k *PrivateKeyManaged) generate(h host.Host, replaced []byte) (*pem.Block, error) {
	if simulated(h) {
		_, block, err := standInKey(string(k.Name)+string(replaced), k.kind())
		return block, err
	}
	return generateKey(k.Algorithm, k.Size)
}

// rewrite keeps a key whose form alone is to change, since certificates depend on it.
func (k *PrivateKeyManaged) rewrite(file *draft, key privateKey) ([]*pem.Block, error) {
	if k.Encoding == "der" {
		der, err := x509.MarshalPKCS8PrivateKey(key.Signer)
		return []*pem.Block{{Type: "PRIVATE KEY", Bytes: der}}, err
	}
	blocks := slices.Clone(file.blocks)
	at := slices.IndexFunc(blocks, isPrivateKey)
	blocks[at] = new(*blocks[at])
	return blocks, k.encrypt(blocks[at])
}

func (k *PrivateKeyManaged) encrypt(block *pem.Block) error {
	if k.Passphrase == "" {
		return nil
	}
	//nolint:staticcheck // This is the format that Salt's x509 module writes.
	sealed, err := x509.EncryptPEMBlock(rand.Reader, block.Type, block.Bytes, []byte(k.Passphrase), cipherNamed(k.Cipher))
	if err == nil {
		maps.Copy(sealed.Headers, block.Headers)
		*block = *sealed
	}
	return err
}
