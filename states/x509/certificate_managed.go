package x509

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type CertificateManaged struct {
	Target
	DaysRemaining     *int       `salt:"days_remaining" doc:"Renew when fewer days are left: by default 90, or a third of a days_valid that is no longer than that. 0 never renews."`
	DaysValid         int        `salt:"days_valid" default:"365" doc:"How long a new certificate lasts."`
	Append            []Material `salt:"append_certs" doc:"Certificates to write after it, as paths or PEM text."`
	SigningKey        Material   `salt:"signing_private_key" doc:"The key that signs, as a path or PEM text; by default private_key."`
	SigningPassphrase string     `salt:"signing_private_key_passphrase" doc:"What opens that key."`
	SigningCert       Material   `salt:"signing_cert" doc:"The authority's certificate, as a path or PEM text. Without it, the certificate signs itself."`
	PublicKey         Material   `salt:"public_key" doc:"The key to certify, or a private key, certificate or request to take it from; by default the signing key."`
	PrivateKey        Material   `salt:"private_key" doc:"The same, as x509_v2 names it."`
	Passphrase        string     `salt:"public_key_passphrase|private_key_passphrase" doc:"What opens that key."`
	Request           Material   `salt:"csr" doc:"A request that gives the key, and the subject and alternative names that no argument gives."`
	Digest            Digest     `salt:"algorithm|digest" default:"sha256" doc:"The signature's hash: sha256, sha384 or sha512."`
	Serial            Serial     `salt:"serial_number" doc:"The serial number, as hex digits or a number; by default a random one."`
	NotBefore         Moment     `salt:"not_before" doc:"When it becomes valid, as YYYY-MM-DD HH:MM:SS in UTC."`
	NotAfter          Moment     `salt:"not_after" doc:"When it expires, likewise, in place of days_valid."`
	Version           int        `salt:"version" default:"3" doc:"The version of X.509, which must be 3."`
	Policy            string     `salt:"signing_policy" doc:"An entry of x509_signing_policies, in the pillar or the settings, whose arguments replace these."`
	Subject
	Extensions
	Format

	_ args.Unsupported `salt:"ca_server|copypath|prepend_cn|managed_private_key"`
	_ args.Inert       `salt:"serial_bits|text"`
}

// Serial is a certificate's serial number.
type Serial struct{ *big.Int }

func (s *Serial) DecodeArg(given value.Value) error {
	base := 10
	if _, ok := given.(value.Str); ok {
		base = 16
	}
	s.Int, _ = new(big.Int).SetString(strings.ReplaceAll(value.Text(given), ":", ""), base)
	if s.Int == nil || s.Sign() <= 0 {
		return args.Mismatch("hex digits or a positive number", given)
	}
	return nil
}

// Moment is a time in UTC.
type Moment struct{ time.Time }

func (m *Moment) DecodeArg(given value.Value) (err error) {
	if m.Time, err = time.Parse(time.DateTime, value.Text(given)); err != nil {
		return args.Mismatch("YYYY-MM-DD HH:MM:SS", given)
	}
	return nil
}

func (c *CertificateManaged) Validate() error {
	if c.SigningKey == "" && c.SigningCert == "" {
		c.SigningKey = c.PrivateKey
		c.SigningPassphrase = c.Passphrase
	}
	switch {
	case c.SigningKey == "" && c.Policy == "":
		return errors.New("signing_private_key is needed")
	case c.Version != 3:
		return fmt.Errorf("version %d is %w", c.Version, args.ErrUnsupported)
	case c.DaysValid < 1:
		return errors.New("days_valid must be at least 1")
	case c.Encoding == "der" && len(c.Append) > 0:
		return errors.New("the encoding der holds one certificate, and no append_certs")
	}
	_, err := c.template()
	return err
}

func (c *CertificateManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if c.Policy != "" {
		ruled, err := c.underPolicy(env)
		if err != nil {
			return states.Plan{}, err
		}
		return ruled.Plan(ctx, env)
	}
	file, err := c.draft(env.View(), "certificate", c.Format)
	if err != nil {
		return states.Plan{}, err
	}
	if file.unwanted() {
		return c.notCreated(), nil
	}
	order, err := c.order(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	old, _ := x509.ParseCertificate(file.first("CERTIFICATE")) // what is no certificate is replaced
	if err := c.checkAuthority(env, order, old); err != nil {
		return states.Plan{}, err
	}
	keys, err := c.sharedKeys(env, file)
	if err != nil {
		return states.Plan{}, err
	}
	file.private = len(keys) > 0
	c.compare(file, order, old)
	plan, err := file.finish(ctx, env, func(h host.Host) (blocks []*pem.Block, err error) {
		issued := old
		if !file.onlyChanges("encoding", "additional_certs") {
			if issued, err = order.issue(h, c.DaysValid); err != nil {
				return nil, err
			}
		}
		return slices.Concat(keys, []*pem.Block{{Type: "CERTIFICATE", Bytes: issued.Raw}}, order.chain), nil
	})
	if c.leastDays() >= c.DaysValid {
		plan = step.Warn(plan, "days_remaining is not below days_valid, so every run issues a new certificate")
	}
	return plan, err
}

// sharedKeys returns the keys that lie in the certificate's file, and stay in it.
func (c *CertificateManaged) sharedKeys(env *states.Env, file *draft) ([]*pem.Block, error) {
	if file.blocks == nil || c.Encoding == "der" {
		return nil, c.checkLoss(env, keysIn(env.View(), file.data, ""), nil)
	}
	return slices.DeleteFunc(slices.Clone(file.blocks), func(block *pem.Block) bool { return !isPrivateKey(block) }), nil
}

func (c *CertificateManaged) compare(file *draft, o order, old *x509.Certificate) {
	if old == nil {
		file.noteNew()
		return
	}
	file.noteEncoding()
	least := c.leastDays()
	file.flag("expiration", least > 0 && old.NotAfter.Before(time.Now().AddDate(0, 0, least)))
	file.flag("additional_certs", c.Append != nil && encodePEM(certificateBlocks(file.blocks)[1:]...) != encodePEM(o.chain...))
	file.note("digest", c.Digest.differs(old.SignatureAlgorithm), value.Str(c.Digest))
	o.compare(file, old)
}

// leastDays is zero with a fixed end, which a new certificate would have too.
func (c *CertificateManaged) leastDays() int {
	if !c.NotAfter.IsZero() {
		return 0
	}
	return leastDays(c.DaysRemaining, 90, c.DaysValid)
}

func leastDays(given *int, usual, valid int) int {
	switch {
	case given != nil:
		return *given
	case valid <= usual:
		return valid / 3
	}
	return usual
}
