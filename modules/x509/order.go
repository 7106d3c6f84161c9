package x509

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Order is a certificate to be issued, with everything read that it takes.
type Order struct {
	// Application is what a policy has made of it.
	*Application
	Chain    []*Certificate
	Warnings []string

	parties
	signer     PrivateKey
	subject    Name
	request    *x509.CertificateRequest
	extensions []extension
	// remote is set if another node signs.
	remote *petition
}

func (a *Application) orderBy(view host.View, signer PrivateKey) (*Order, error) {
	o := &Order{Application: a, signer: signer}
	if err := o.identify(view); err != nil {
		return nil, err
	}
	var err error
	if a.SigningCert != "" {
		o.issuer, err = a.SigningCert.authority(view, signer)
	} else if o.key != signer.Public {
		err = errors.New("signing_cert is needed, since signing_private_key is not the certificate's own key")
	}
	if err != nil {
		return nil, err
	}
	o.Chain, err = chainOf(view, a.Append...)
	if err != nil {
		return nil, fmt.Errorf("append_certs: %w", err)
	}
	if err := o.chooseExtensions(); err != nil {
		return nil, err
	}
	return o, nil
}

// identify finds the key and the subject.
func (o *Order) identify(view host.View) (err error) {
	o.key = o.signer.Public
	var requested Name
	if o.Request != "" {
		o.request, err = o.Request.request(view)
		if err != nil {
			return fmt.Errorf("csr: %w", err)
		}
		o.key = PublicKey(o.request.RawSubjectPublicKeyInfo)
		requested = NameOf(o.request.RawSubject)
	}
	if given := cmp.Or(o.PrivateKey, o.PublicKey); given != "" {
		o.key, err = given.publicKey(view, o.Passphrase)
		if err != nil {
			return fmt.Errorf("the certificate's key: %w", err)
		}
	}
	o.subject = o.name(requested)
	return nil
}

func (o *Order) chooseExtensions() error {
	o.keyID = o.key.id()
	for _, choice := range o.choices() {
		wanted, err := o.choose(choice)
		if err != nil {
			return err
		}
		if wanted == nil {
			continue
		}
		// RFC 5280 has these critical, and strict verifiers insist.
		id := wanted.Id.String()
		if !wanted.Critical && (id == constraintsID || id == usageID || id == altNamesID && len(o.subject) == 0) {
			wanted.Critical = true
			wanted.anyFlag = true
		}
		if id == constraintsID && o.exceedsPath(wanted.Value) {
			warning := fmt.Sprintf("basicConstraints exceeds the pathlen of signing_cert, %d", o.pathLimit())
			o.Warnings = append(o.Warnings, warning)
		}
		if id == ownKeyID {
			o.keyID, _ = fromDER[[]byte](wanted.Value)
		}
		o.extensions = append(o.extensions, *wanted)
	}
	return nil
}

// choose returns an extension as its argument, the request or RFC 5280 has it, or nil.
func (o *Order) choose(c choice) (*extension, error) {
	var implied bool
	switch requested := o.requested(c); {
	case c.isOn():
	case requested != nil:
		return &extension{Extension: *requested}, nil
	case c.id.String() == ownKeyID:
		c.given = value.Str("hash")
		implied = true
	case c.id.String() == issuerKeyID && o.issuer != nil:
		c.given = value.Str("keyid")
		implied = true
	default:
		return nil, nil
	}
	built, err := c.extension(o.parties)
	if err != nil {
		return nil, err
	}
	built.implied = implied
	return &built, nil
}

// requested never lets a request make its own holder an authority.
func (o *Order) requested(c choice) *pkix.Extension {
	if o.request == nil || c.issuers || c.given != nil {
		return nil
	}
	found := findExtension(o.request.Extensions, c.id)
	if found == nil || c.id.String() != constraintsID {
		return found
	}
	constraints, err := fromDER[basicConstraints](found.Value)
	if err == nil && !constraints.IsCA {
		return found
	}
	o.Warnings = append(o.Warnings, "The request asks for CA:true, which only the argument basicConstraints grants")
	return nil
}

// Renames reports whether the certificate signs itself, and would give an authority another name.
func (o *Order) Renames(old *Certificate) bool {
	return old.IsCA && o.issuer == nil && !o.subject.Equal(NameOf(old.RawSubject))
}

// Compare notes the ways in which a certificate is not the one ordered.
func (o *Order) Compare(changes Changes, have *Certificate) {
	changes.noteDigest(have.Raw, o.Digest)
	if o.Serial.Int != nil {
		changes.Note("serial_number", o.Serial.Cmp(have.SerialNumber) != 0, value.Str(serialText(o.Serial.Int)))
	}
	changes.Note("not_before", !o.NotBefore.IsZero() && !o.NotBefore.Equal(have.NotBefore), showTime(o.NotBefore.Time))
	changes.Note("not_after", !o.NotAfter.IsZero() && !o.NotAfter.Equal(have.NotAfter), showTime(o.NotAfter.Time))
	changes.Flag("private_key", KeyIn(have) != o.key)
	changes.Flag("signing_private_key", !o.isSigned(have))
	changes.noteSubject(NameOf(have.RawSubject), o.subject)
	// A verifier finds the issuer by the very bytes of its name.
	if o.issuer == nil {
		changes.Note("issuer_name", !bytes.Equal(have.RawIssuer, have.RawSubject), value.Str(o.subject.String()))
	} else {
		name := o.issuer.RawSubject
		changes.Note("issuer_name", !bytes.Equal(have.RawIssuer, name), value.Str(NameOf(name).String()))
	}
	changes.noteItems("extensions", compareExtensions(have.Extensions, o.wanted()))
}

// wanted lets a certificate that signs itself have any identifier of its issuer, or none: no verifier needs it.
func (o *Order) wanted() []extension {
	if o.issuer != nil {
		return o.extensions
	}
	id := oid(issuerKeyID)
	others := slices.DeleteFunc(slices.Clone(o.extensions), func(one extension) bool { return one.Id.Equal(id) })
	return append(others, extension{Extension: pkix.Extension{Id: id}, implied: true})
}

// isSigned reports whether a verifier would take the issuer's key for the certificate, and accept its signature.
func (o *Order) isSigned(c *Certificate) bool {
	if o.issuer == nil {
		return envelope(c.Raw).isBy(o.key)
	}
	id := o.issuer.SubjectKeyId
	if id != nil && c.AuthorityKeyId != nil && !bytes.Equal(c.AuthorityKeyId, id) {
		return false
	}
	return envelope(c.Raw).isBy(KeyIn(o.issuer)) || o.signer.IsUnknown() && o.remote == nil
}

// certificateBody is RFC 5280's TBSCertificate.
type certificateBody struct {
	Version    int `asn1:"explicit,tag:0"`
	Serial     *big.Int
	Algorithm  pkix.AlgorithmIdentifier
	Issuer     asn1.RawValue
	Validity   struct{ NotBefore, NotAfter time.Time }
	Subject    asn1.RawValue
	Key        asn1.RawValue
	Extensions []pkix.Extension `asn1:"optional,explicit,tag:3"`
}

// Issue signs the certificate, or has it signed. old is the one that it replaces, or nil.
func (o *Order) Issue(ctx context.Context, env *minion.Env, h host.Host, old *Certificate) (*Certificate, error) {
	if o.remote != nil {
		return o.issueRemotely(ctx, env.On(h))
	}
	signing, err := o.signer.with(o.Digest)
	if err != nil {
		return nil, err
	}
	body, err := o.body(h, old)
	if err != nil {
		return nil, err
	}
	body.Algorithm = signing.algorithm
	der, err := signing.sign(body)
	if err != nil {
		return nil, err
	}
	issued, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, fmt.Errorf("the certificate would be malformed: %w", err)
	}
	if err := o.keepCopy(h, issued); err != nil {
		return nil, fmt.Errorf("copypath: %w", err)
	}
	return issued, nil
}

func (o *Order) body(view host.View, old *Certificate) (certificateBody, error) {
	subject, err := o.subject.encode()
	if err != nil {
		return certificateBody{}, fmt.Errorf("subject: %w", err)
	}
	// What an authority has signed names it by these very bytes.
	if old != nil && old.IsCA && o.subject.Equal(NameOf(old.RawSubject)) {
		subject = old.RawSubject
	}
	serial := random(16)
	if simulated(view) {
		sum := sha256.Sum256(slices.Concat(subject, []byte(o.key)))
		serial = sum[:16]
	}
	body := certificateBody{
		Version: 2, Serial: cmp.Or(o.Serial.Int, new(big.Int).SetBytes(serial)),
		Issuer: asn1.RawValue{FullBytes: subject}, Subject: asn1.RawValue{FullBytes: subject},
		Key: asn1.RawValue{FullBytes: []byte(o.key)}, Extensions: written(o.extensions),
	}
	if o.issuer != nil {
		body.Issuer.FullBytes = o.issuer.RawSubject
	}
	now := clock(view)
	body.Validity.NotBefore = cmp.Or(o.NotBefore.Time, now.Add(-clockSkew))
	body.Validity.NotAfter = cmp.Or(o.NotAfter.Time, now.AddDate(0, 0, o.DaysValid))
	return body, nil
}

func (o *Order) keepCopy(h host.Host, issued *Certificate) error {
	if o.CopyPath == "" {
		return nil
	}
	name := fmt.Sprintf("%x.crt", issued.SerialNumber)
	if common := issued.Subject.CommonName; o.PrependCN && common != "" {
		name = strings.ReplaceAll(common, "/", "_") + "-" + name // another node chooses the common name
	}
	return save(h, o.CopyPath.Join(name), []byte(pemOf(issued)))
}
