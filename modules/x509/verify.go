package x509

import (
	"cmp"
	"context"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type Expires struct {
	Certificate Material `salt:"certificate,required" doc:"A path, or its text."`
	Days        int      `salt:"days" doc:"How many days to look ahead."`
}

func (e Expires) ends(certificate *Certificate) value.Bool {
	return value.Bool(!certificate.NotAfter.After(time.Now().AddDate(0, 0, e.Days)))
}

func (e Expires) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	certificate, err := e.Certificate.certificate(h)
	if err != nil {
		return nil, err
	}
	return e.ends(certificate), nil
}

// report adds the certificate's path and name, and the verdict under a key.
func (e Expires) report(view host.View, into *value.Dict, key string) (value.Value, error) {
	certificate, err := e.Certificate.certificate(view)
	if err != nil {
		return nil, err
	}
	if e.Certificate.isPath() {
		into.With("path", value.Str(e.Certificate))
	}
	if name := certificate.Subject.CommonName; name != "" {
		into.With("cn", value.Str(name))
	}
	return into.With(key, e.ends(certificate)), nil
}

type Expired ReadCertificate

func (e Expired) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return Expires{Certificate: e.Certificate}.report(h, value.NewDict(), "expired")
}

type WillExpire Expires

func (w WillExpire) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return Expires(w).report(h, value.NewDict().With("check_days", value.Int(w.Days)), "will_expire")
}

type VerifyKey struct {
	PrivateKey Material `salt:"private_key,required" doc:"A path, or its text."`
	PublicKey  Material `salt:"public_key,required" doc:"A public key, or a certificate or request that holds one."`
	Passphrase string   `salt:"passphrase" doc:"What opens the private key."`
}

func (v VerifyKey) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	private, err := v.PrivateKey.privateKey(h, v.Passphrase)
	if err != nil {
		return nil, err
	}
	public, err := v.PublicKey.publicKey(h, "")
	if err != nil {
		return nil, err
	}
	return value.Bool(private.Public == public), nil
}

type VerifySignature struct {
	Certificate Material `salt:"certificate,required" doc:"A path, or its text."`
	Signer      Material `salt:"signing_pub_key" doc:"A key, or a certificate that holds one; by default the certificate's own."`
	Passphrase  string   `salt:"signing_pub_key_passphrase" doc:"What opens that key."`
}

func (v VerifySignature) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	certificate, err := v.Certificate.certificate(h)
	if err != nil {
		return nil, err
	}
	key, err := cmp.Or(v.Signer, Material(certificate.Raw)).publicKey(h, v.Passphrase)
	if err != nil {
		return nil, err
	}
	return value.Bool(envelope(certificate.Raw).isBy(key)), nil
}

type VerifyList struct {
	List   Material `salt:"crl,required" doc:"A path, or its text."`
	Signer Material `salt:"cert,required" doc:"The authority's certificate, or its key."`
}

func (v VerifyList) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	list, err := v.List.list(h)
	if err != nil {
		return nil, err
	}
	key, err := v.Signer.publicKey(h, "")
	if err != nil {
		return nil, err
	}
	return value.Bool(envelope(list.Raw).isBy(key)), nil
}
