package x509

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"math/big"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
)

type RequestManaged struct {
	Target
	PrivateKey Material `salt:"private_key,required" doc:"The key to certify, as a path or PEM text."`
	Passphrase string   `salt:"private_key_passphrase" doc:"What opens that key."`
	Digest     Digest   `salt:"digest|algorithm" default:"sha256" doc:"The signature's hash: sha256, sha384 or sha512."`
	Subject
	Extensions
	Format

	_ args.Inert `salt:"text|version|serial_bits"`
}

const requestBlock = "CERTIFICATE REQUEST"

func (r *RequestManaged) Validate() error {
	_, err := r.template()
	return err
}

func (r *RequestManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	file, err := r.draft(env.View(), "certificate signing request", r.Format)
	if err != nil {
		return states.Plan{}, err
	}
	if file.unwanted() {
		return r.notCreated(), nil
	}
	key, err := r.PrivateKey.privateKey(env.View(), r.Passphrase)
	if err != nil {
		return states.Plan{}, fmt.Errorf("private_key: %w", err)
	}
	if err := r.checkLoss(env, keysIn(env.View(), file.data, ""), nil); err != nil {
		return states.Plan{}, err
	}
	wanted, err := r.request(key)
	if err != nil {
		return states.Plan{}, err
	}
	if err := r.compare(file, wanted); err != nil {
		return states.Plan{}, err
	}
	return file.finish(ctx, env, func(host.Host) ([]*pem.Block, error) {
		der, err := x509.CreateCertificateRequest(rand.Reader, wanted, key.Signer)
		return []*pem.Block{{Type: requestBlock, Bytes: der}}, err
	})
}

func (r *RequestManaged) request(key privateKey) (*x509.CertificateRequest, error) {
	template, err := r.template()
	if err != nil {
		return nil, err
	}
	subject := r.name(nil)
	if template.RawSubject, err = subject.encode(); err != nil {
		return nil, fmt.Errorf("subject: %w", err)
	}
	sample, err := specimen(template)
	if err != nil {
		return nil, err
	}
	request := &x509.CertificateRequest{
		RawSubject: template.RawSubject, Subject: pkix.Name{Names: subject},
		PublicKey: key.Public(), SignatureAlgorithm: r.Digest.algorithm(key.Public()),
	}
	for _, extension := range sample.Extensions {
		if id := extension.Id.String(); id != "2.5.29.14" && id != "2.5.29.35" { // the identifiers of the specimen's key
			request.ExtraExtensions = append(request.ExtraExtensions, extension)
		}
	}
	return request, nil
}

func (r *RequestManaged) compare(file *draft, wanted *x509.CertificateRequest) error {
	old, err := x509.ParseCertificateRequest(file.first(requestBlock))
	var had *x509.Certificate
	if err == nil {
		had, err = specimen(&x509.Certificate{ExtraExtensions: old.Extensions})
	}
	if err != nil {
		file.noteNew()
		return nil
	}
	sample, err := specimen(&x509.Certificate{ExtraExtensions: wanted.ExtraExtensions})
	if err != nil {
		return err
	}
	file.noteEncoding()
	file.note("digest", r.Digest.differs(old.SignatureAlgorithm), value.Str(r.Digest))
	file.flag("private_key", !sameKey(old.PublicKey, wanted.PublicKey))
	file.flag("invalid_version", old.Version != 0)
	file.noteName("subject_name", old.Subject, wanted.Subject)
	file.noteItems("extensions", extensionsOf(had), extensionsOf(sample))
	return nil
}

// specimen is a certificate to throw away, since crypto/x509 writes and reads most extensions only in those.
func specimen(template *x509.Certificate) (*x509.Certificate, error) {
	key, _, err := standInKey("", "specimen")
	if err != nil {
		return nil, err
	}
	template.SerialNumber = big.NewInt(1)
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}
