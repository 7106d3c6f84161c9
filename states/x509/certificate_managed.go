package x509

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gosalt/internal/host"
	"gosalt/modules/x509"
	"gosalt/states"
	"gosalt/states/kit/step"
)

type CertificateManaged struct {
	Target
	DaysRemaining *int `salt:"days_remaining" doc:"Renew when fewer days are left: by default 90, or a third of a days_valid that is no longer than that. 0 never renews."`
	x509.ChainFormat
	x509.Application
}

func (c *CertificateManaged) Validate() error {
	return cmp.Or(c.CheckFormat(len(c.Append) > 0, c.PrivateKey != ""), c.Application.Validate())
}

func (c *CertificateManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	file, err := c.draft(env.View(), "certificate", c.Protection)
	if err != nil {
		return states.Plan{}, err
	}
	if file.unwanted() {
		return c.notCreated(), nil
	}
	order, err := c.Order(ctx, env.Env, env.Arguments)
	if err != nil {
		return states.Plan{}, err
	}
	key, err := c.KeyOf(env.View(), order.Application)
	if err != nil {
		return states.Plan{}, err
	}
	renewal := &renewal{CertificateManaged: c, file: file, order: order, key: key}
	return renewal.plan(ctx, env)
}

// renewal is the state with all that it has read.
type renewal struct {
	*CertificateManaged
	file  *draft
	order *x509.Order
	// key goes into a PKCS #12 file.
	key x509.PrivateKey
	// old is the certificate that the file has, or nil.
	old *x509.Certificate
}

func (r *renewal) plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	held, coming, err := r.keys(env)
	if err != nil {
		return states.Plan{}, err
	}
	if err := r.compare(env); err != nil {
		return states.Plan{}, err
	}
	compose := func(ctx context.Context, h host.Host) ([]byte, error) { return r.compose(ctx, env, h) }
	plan, err := r.file.finish(ctx, env, compose)
	if err != nil {
		return states.Plan{}, err
	}
	warnings := r.order.Warnings
	if r.leastDays() >= r.order.DaysValid {
		warnings = append(warnings, "days_remaining is not below days_valid, so every run issues a new certificate")
	}
	return r.owning(env, step.Warn(plan, warnings...), held, coming), nil
}

// keepsKeys reports whether the private keys that lie in the certificate's file stay in it.
func (r *renewal) keepsKeys() bool { return r.Encoding == x509.PEM && r.file.old.Encoding == x509.PEM }

// keys returns the fingerprints of those that the file has, and of the one that the state puts into it.
func (r *renewal) keys(env *states.Env) (held, coming []string, err error) {
	held = r.file.held(env.View(), "")
	if r.Encoding == x509.PKCS12 {
		coming = []string{r.key.Public.Fingerprint()}
	}
	if coming != nil || held != nil && r.keepsKeys() {
		r.file.private = withKey
	}
	// Under its former passphrase lies a copy of the same key.
	isCopy := coming != nil && r.isLocked() && env.Journal.OwnsKey(env.View(), r.Name, coming[0])
	if r.keepsKeys() || isCopy {
		return held, coming, nil
	}
	return held, coming, r.checkLoss(env, held, coming)
}

func (r *renewal) isLocked() bool { return errors.Is(r.file.fault, x509.ErrPassphrase) }

func (r *renewal) compare(env *states.Env) error {
	chain, err := r.file.old.Certificates()
	if r.isLocked() {
		r.file.Flag("pkcs12_passphrase", true)
		return nil
	}
	if err != nil {
		r.file.noteNew()
		return nil
	}
	r.old = chain[0]
	r.Compare(r.file.Changes, r.file.old)
	r.file.NoteExpiry(r.old.NotAfter, r.leastDays())
	r.file.Flag("additional_certs", r.order.Append != nil && !r.isChain(chain[1:]))
	r.order.Compare(r.file.Changes, r.old)
	return r.checkAuthority(env, r.order, r.old)
}

// isChain goes by the order only in PEM, since the other encodings hold a set.
func (r *renewal) isChain(have []*x509.Certificate) bool {
	if r.file.old.Encoding == x509.PEM {
		return slices.EqualFunc(have, r.order.Chain, (*x509.Certificate).Equal)
	}
	isMissing := func(wanted *x509.Certificate) bool { return !slices.ContainsFunc(have, wanted.Equal) }
	return len(have) == len(r.order.Chain) && !slices.ContainsFunc(r.order.Chain, isMissing)
}

// leastDays is zero with a fixed end, which a new certificate would have too.
func (r *renewal) leastDays() int {
	if !r.order.NotAfter.IsZero() {
		return 0
	}
	return leastDays(r.DaysRemaining, 90, r.order.DaysValid)
}

func (r *renewal) compose(ctx context.Context, env *states.Env, h host.Host) (data []byte, err error) {
	issued := r.old
	if issued == nil || !r.file.Only("encoding", "additional_certs", "pkcs12_friendlyname", "pkcs12_passphrase") {
		if issued, err = r.order.Issue(ctx, env.Env, h, r.old); err != nil {
			return nil, err
		}
	}
	data, err = r.Encode(slices.Concat([]*x509.Certificate{issued}, r.order.Chain), r.key)
	if err != nil || !r.keepsKeys() {
		return data, err
	}
	return append([]byte(x509.EncodePEM(r.file.old.Keys()...)), data...), nil
}
