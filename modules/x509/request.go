package x509

import (
	"cmp"
	"crypto/x509"
	"encoding/asn1"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
)

// Requesting holds the arguments of a certificate request.
type Requesting struct {
	PrivateKey Material `salt:"private_key,required" doc:"The key to certify, as a path or PEM text."`
	Passphrase string   `salt:"private_key_passphrase" doc:"What opens that key."`
	Digest     Digest   `salt:"digest|algorithm" default:"sha256" doc:"The signature's hash, such as sha256, sha512 or sha3_256."`
	Format
	Subject
	Extensions

	_ args.Inert `salt:"text|version|serial_bits"`
}

func (r *Requesting) Validate() error { return cmp.Or(r.CheckFormat(), checkChoices(r.choices())) }

// Request is one to be signed, with everything read that it takes.
type Request struct {
	signing
	digest     Digest
	subject    Name
	extensions []extension
}

// Prepare leaves out the extensions that are for an issuer to choose, as Salt does.
func (r *Requesting) Prepare(view host.View) (*Request, error) {
	key, err := r.PrivateKey.privateKey(view, r.Passphrase)
	if err != nil {
		return nil, fmt.Errorf("private_key: %w", err)
	}
	signing, err := key.with(r.Digest)
	if err != nil {
		return nil, err
	}
	own := slices.DeleteFunc(r.choices(), func(c choice) bool { return c.issuers })
	extensions, err := buildChoices(own, parties{key: key.Public})
	if err != nil {
		return nil, err
	}
	return &Request{signing, r.Digest, r.name(nil), extensions}, nil
}

// Compare notes the ways in which a request is not this one.
func (r *Request) Compare(changes Changes, have *x509.CertificateRequest) {
	changes.noteDigest(have.Raw, r.digest)
	changes.Flag("private_key", PublicKey(have.RawSubjectPublicKeyInfo) != r.key.Public)
	changes.Flag("invalid_version", have.Version != 0)
	changes.noteSubject(NameOf(have.RawSubject), r.subject)
	changes.noteItems("extensions", compareExtensions(have.Extensions, r.extensions))
}

// requestBody is RFC 2986's CertificationRequestInfo.
type requestBody struct {
	Version      int
	Subject, Key asn1.RawValue
	Attributes   []attribute `asn1:"tag:0"`
}

// Sign returns the request's DER.
func (r *Request) Sign() ([]byte, error) {
	const extensionRequestID = "1.2.840.113549.1.9.14"
	subject, err := r.subject.encode()
	if err != nil {
		return nil, fmt.Errorf("subject: %w", err)
	}
	body := requestBody{Subject: asn1.RawValue{FullBytes: subject}, Key: asn1.RawValue{FullBytes: []byte(r.key.Public)}}
	if r.extensions != nil {
		body.Attributes = []attribute{{oid(extensionRequestID), []asn1.RawValue{raw(written(r.extensions))}}}
	}
	return r.sign(body)
}
