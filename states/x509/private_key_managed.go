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

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
)

// PrivateKeyManaged is x509.private_key_managed.
type PrivateKeyManaged struct {
	Target
	Algorithm  string `salt:"algo" default:"rsa" doc:"The kind of key: rsa, ec or ed25519."`
	Size       int    `salt:"bits|keysize" doc:"The size: for rsa 2048 by default, and for ec 256, 384 or 521."`
	Passphrase string `salt:"passphrase" doc:"Encrypt the key with this."`
	Cipher     string `salt:"cipher" default:"aes_128_cbc" doc:"The encryption: aes_128_cbc, aes_192_cbc, aes_256_cbc or des_ede3_cbc."`
	New        bool   `salt:"new" doc:"Generate a key on every run; with prereq, whenever its certificate is renewed."`
	Overwrite  bool   `salt:"overwrite" doc:"Replace a file that cannot be read as a key."`
	Format

	_ args.Inert `salt:"verbose"`
}

// Format holds the arguments that choose a file format, of which there is one.
type Format struct {
	Encoding string `salt:"encoding" default:"pem" doc:"The file's format, which must be pem."`

	_ args.Unsupported `salt:"pkcs12_passphrase|pkcs12_encryption_compat|pkcs12_friendlyname"`
}

func (f Format) check() error {
	if f.Encoding != "pem" {
		return fmt.Errorf("encoding %s is %w", f.Encoding, args.ErrUnsupported)
	}
	return nil
}

func (k *PrivateKeyManaged) Validate() error {
	switch k.Algorithm {
	case "rsa":
		if k.Size = cmp.Or(k.Size, 2048); k.Size < 1024 || k.Size > 16384 {
			return errors.New("an rsa key has from 1024 to 16384 bits")
		}
	case "ec":
		if k.Size = cmp.Or(k.Size, 256); curveOf(k.Size) == nil {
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
	return k.check()
}

func (k *PrivateKeyManaged) kind() string {
	if k.Algorithm == "ed25519" {
		return k.Algorithm
	}
	return fmt.Sprint(k.Algorithm, "-", k.Size)
}

func (k *PrivateKeyManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	data, exists, err := k.read(env.View())
	if err != nil || !exists && !k.Create {
		return k.notCreated(), err
	}
	if len(bytes.TrimSpace(data)) > 0 {
		blocks, err := parsePEM(env.View(), string(data))
		var key privateKey
		if err == nil {
			key, err = parsePrivateKey(env.View(), blocks, k.Passphrase)
		}
		switch {
		case err != nil && !k.Overwrite:
			return states.Plan{}, fmt.Errorf("cannot read the key in %s: %w; set overwrite to replace the file", k.Name, err)
		case err != nil || k.New || key.kind != k.kind() && !isPlaceholder(key.kind):
		case k.Passphrase != "" && !key.encrypted:
			return k.planEncryption(ctx, env, blocks)
		default:
			return k.plan(ctx, env, "", true)
		}
	}
	changes := value.NewDict().With("new", value.Str("New private key generated"))
	return states.Plan{
		Preview: states.Report{Comment: fmt.Sprintf("The file %s is set to be changed", k.Name), Changes: changes},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			block, err := k.generate(h, data)
			if err == nil {
				err = k.encrypt(block)
			}
			if err == nil {
				err = k.write(ctx, env, h, encodePEM(block), true)
			}
			if err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: fmt.Sprintf("File %s updated", k.Name), Changes: changes}, nil
		},
	}, nil
}

func (k *PrivateKeyManaged) generate(h host.Host, replaced []byte) (*pem.Block, error) {
	if simulated(h) {
		_, block, err := standInKey(string(k.Name)+string(replaced), k.kind())
		return block, err
	}
	return generateKey(k.Algorithm, k.Size)
}

// planEncryption keeps a key that has been lying in the clear, since certificates depend on it.
func (k *PrivateKeyManaged) planEncryption(ctx context.Context, env *states.Env, blocks []*pem.Block) (states.Plan, error) {
	for _, block := range blocks {
		if isPrivateKey(block) {
			if err := k.encrypt(block); err != nil {
				return states.Plan{}, err
			}
		}
	}
	return k.plan(ctx, env, encodePEM(blocks...), true)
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
