package x509

import (
	"context"
	"errors"
	"fmt"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Description holds the arguments that say what a certificate is to hold. An authority takes these from another node.
type Description struct {
	Digest    Digest `salt:"digest|algorithm" default:"sha256" doc:"The signature's hash, such as sha256, sha512 or sha3_256."`
	Serial    Serial `salt:"serial_number" doc:"The serial number, as hex digits or a number; by default a random one."`
	NotBefore Moment `salt:"not_before" doc:"When it becomes valid, as YYYY-MM-DD HH:MM:SS in UTC."`
	NotAfter  Moment `salt:"not_after" doc:"When it expires, likewise, in place of days_valid."`
	DaysValid int    `salt:"days_valid" default:"365" doc:"How long a new certificate lasts."`
	Subject
	Extensions
}

// Application holds the arguments that ask for a certificate. Keys and certificates are paths or their text.
type Application struct {
	Server string     `salt:"ca_server" doc:"The node that signs, under its signing_policy."`
	Policy string     `salt:"signing_policy" doc:"An entry of x509_signing_policies, whose arguments replace these."`
	Append []Material `salt:"append_certs" doc:"Certificates to write after it, as paths or PEM text."`

	SigningKey        Material  `salt:"signing_private_key" doc:"The key that signs, as a path or PEM text; by default private_key."`
	SigningPassphrase string    `salt:"signing_private_key_passphrase" doc:"What opens that key."`
	SigningCert       Material  `salt:"signing_cert" doc:"The authority's certificate, as a path or PEM text. Without it, the certificate signs itself."`
	CopyPath          host.Path `salt:"copypath" doc:"A directory in which the signer keeps a copy, as SERIAL.crt."`
	PrependCN         bool      `salt:"prepend_cn" doc:"Name that copy CN-SERIAL.crt."`

	PrivateKey Material `salt:"private_key" doc:"The key to certify; by default public_key, that of csr, or the signing key."`
	Passphrase string   `salt:"private_key_passphrase|public_key_passphrase" doc:"What opens that key."`
	PublicKey  Material `salt:"public_key" doc:"Its public half, or a private key, certificate or request to take that from."`
	Request    Material `salt:"csr" doc:"A request that gives the key, and the subject and extensions that no argument gives, apart from CA:true."`
	Description
	Version int `salt:"version" default:"3" doc:"The version of X.509, which must be 3."`

	_ args.Unsupported `salt:"managed_private_key"`
	_ args.Inert       `salt:"serial_bits|text"`
}

func (a *Application) Validate() error {
	switch {
	case a.Server != "" && a.Policy == "":
		return errors.New("ca_server needs a signing_policy")
	case a.SigningKey == "" && a.Policy == "" && (a.SigningCert != "" || a.PrivateKey == ""):
		return errors.New("signing_private_key is needed")
	case a.Version != 3:
		return fmt.Errorf("version %d is %w", a.Version, args.ErrUnsupported)
	case a.DaysValid < 1:
		return errors.New("days_valid must be at least 1")
	}
	return checkChoices(a.choices())
}

// Order reads all that the certificate takes. A policy is laid over written, the arguments as they were given.
func (a *Application) Order(ctx context.Context, env *minion.Env, written *value.Dict) (*Order, error) {
	if a.Server != "" {
		order, err := a.orderFromServer(ctx, env, written)
		if err != nil {
			return nil, fmt.Errorf("ca_server %s: %w", a.Server, err)
		}
		return order, nil
	}
	if a.Policy == "" {
		return a.orderHere(env.View())
	}
	policy, err := findPolicy(env, a.Policy)
	if err != nil {
		return nil, err
	}
	ruled, err := policy.over(written)
	if err != nil {
		return nil, err
	}
	return ruled.orderHere(env.View())
}

// orderHere prepares a certificate that this machine signs.
func (a *Application) orderHere(view host.View) (*Order, error) {
	key := a.SigningKey
	passphrase := a.SigningPassphrase
	if key == "" && a.SigningCert == "" {
		key = a.PrivateKey
		passphrase = a.Passphrase
	}
	signer, err := key.privateKey(view, passphrase)
	if err != nil {
		return nil, fmt.Errorf("signing_private_key: %w", err)
	}
	return a.orderBy(view, signer)
}
