package x509

import (
	"cmp"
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
)

// CertificateManaged is x509.certificate_managed.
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
	Digest            string     `salt:"algorithm|digest" default:"sha256" doc:"The signature's hash: sha256, sha384 or sha512."`
	Serial            Serial     `salt:"serial_number" doc:"The serial number, as hex digits or a number; by default a random one."`
	NotBefore         Moment     `salt:"not_before" doc:"When it becomes valid, as YYYY-MM-DD HH:MM:SS in UTC."`
	NotAfter          Moment     `salt:"not_after" doc:"When it expires, likewise, in place of days_valid."`
	Version           int        `salt:"version" default:"3" doc:"The version of X.509, which must be 3."`
	Subject
	Extensions
	Format

	_ args.Unsupported `salt:"ca_server|signing_policy|copypath|prepend_cn|managed_private_key"`
	_ args.Inert       `salt:"serial_bits|overwrite"`
}

// Serial is a certificate's serial number.
type Serial struct{ *big.Int }

func (s *Serial) DecodeArg(given value.Value) error {
	base := 10
	if _, ok := given.(value.Str); ok {
		base = 16
	}
	if s.Int, _ = new(big.Int).SetString(strings.ReplaceAll(value.Text(given), ":", ""), base); s.Int == nil || s.Sign() <= 0 {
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
		c.SigningKey, c.SigningPassphrase = c.PrivateKey, c.Passphrase
	}
	switch c.Digest = strings.ToLower(c.Digest); {
	case c.SigningKey == "":
		return errors.New("signing_private_key is needed")
	case !slices.Contains(digests(), c.Digest):
		return fmt.Errorf("the digest %s is %w", c.Digest, args.ErrUnsupported)
	case c.Version != 3:
		return fmt.Errorf("version %d is %w", c.Version, args.ErrUnsupported)
	case c.DaysValid < 1:
		return errors.New("days_valid must be at least 1")
	}
	_, err := c.template()
	return cmp.Or(err, c.check())
}

func (c *CertificateManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	data, exists, err := c.read(env.View())
	if err != nil || !exists && !c.Create {
		return c.notCreated(), err
	}
	order, err := c.order(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	blocks, _ := splitPEM(string(data)) // what is no PEM is replaced
	var old *x509.Certificate
	certificates := certificateBlocks(blocks)
	if len(certificates) > 0 {
		old, _ = x509.ParseCertificate(certificates[0].Bytes)
	}
	// A key that shares the file stays in it.
	keys := slices.DeleteFunc(blocks, func(block *pem.Block) bool { return !isPrivateKey(block) })
	compose := func(certificate *x509.Certificate) string {
		return encodePEM(slices.Concat(keys, []*pem.Block{{Type: "CERTIFICATE", Bytes: certificate.Raw}}, order.chain)...)
	}
	fault := c.fault(order, old, exists)
	if fault == "" {
		text := ""
		if c.Append != nil && encodePEM(certificates[1:]...) != encodePEM(order.chain...) {
			text = compose(old)
		}
		return c.keep(c.plan(ctx, env, text, len(keys) > 0))
	}
	status := func(now string) *value.Dict {
		return value.NewDict().With("Status", oldAndNew(value.Str(fault), value.Str(now)))
	}
	return states.Plan{
		Preview: states.Report{Comment: fmt.Sprintf("Certificate %s will be created", c.Name), Changes: status("Certificate will be valid and up to date")},
		Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
			issued, err := order.issue(h, c.DaysValid)
			if err == nil {
				err = c.write(ctx, env, h, compose(issued), len(keys) > 0)
			}
			if err != nil {
				return states.Report{}, err
			}
			changes := status("Certificate is valid and up to date").With("Certificate", oldAndNew(describe(old), describe(issued)))
			return states.Report{Comment: c.upToDate(), Changes: changes, Warnings: c.warnings()}, nil
		},
	}, nil
}

func oldAndNew(old, now value.Value) *value.Dict {
	return value.NewDict().With("Old", old).With("New", now)
}

func (c *CertificateManaged) upToDate() string {
	return fmt.Sprintf("Certificate %s is valid and up to date", c.Name)
}

// keep words the plan of a file whose certificate stays.
func (c *CertificateManaged) keep(plan states.Plan, err error) (states.Plan, error) {
	if plan.Apply == nil {
		return states.Unchanged("%s", c.upToDate()), err
	}
	report := states.Report{Comment: c.upToDate(), Changes: value.NewDict().With("File", plan.Preview.Changes)}
	return states.Plan{Preview: report, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		if _, err := plan.Apply(ctx, h); err != nil {
			return states.Report{}, err
		}
		return report, nil
	}}, err
}

// fault says why a new certificate is needed, if it is.
func (c *CertificateManaged) fault(o order, old *x509.Certificate, exists bool) string {
	if !exists {
		return fmt.Sprintf("%s does not exist", c.Name)
	}
	if old == nil {
		return fmt.Sprintf("%s is not a valid certificate", c.Name)
	}
	if names := o.differences(old); names != nil {
		return "Certificate properties are different: " + strings.Join(names, ", ")
	}
	const day = 24 * 60 * 60
	if left, least := old.NotAfter.Unix()-time.Now().Unix(), c.leastDays(); c.renews() && left < int64(least)*day {
		return fmt.Sprintf("Certificate needs renewal: %d days remaining but it needs to be at least %d", left/day, least)
	}
	return ""
}

// renews is false with a fixed end, which a new certificate would have too.
func (c *CertificateManaged) renews() bool {
	return c.NotAfter.IsZero() && (c.DaysRemaining == nil || *c.DaysRemaining != 0)
}

func (c *CertificateManaged) leastDays() int {
	const usual = 90
	switch {
	case c.DaysRemaining != nil:
		return *c.DaysRemaining
	case c.DaysValid <= usual:
		return c.DaysValid / 3
	}
	return usual
}

func (c *CertificateManaged) warnings() []string {
	if c.renews() && c.leastDays() >= c.DaysValid {
		return []string{"days_remaining is not below days_valid, so every run issues a new certificate"}
	}
	return nil
}
