package x509

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/value"
)

// order is a certificate to be issued, with everything read that it takes.
type order struct {
	// template lacks the serial number and dates that the state leaves open.
	template *x509.Certificate
	// issuer is the template itself if that signs itself.
	issuer *x509.Certificate
	signer privateKey
	chain  []*pem.Block
}

func (c *CertificateManaged) order(view host.View) (o order, err error) {
	if o.template, err = c.template(); err != nil {
		return o, err
	}
	if o.signer, err = c.SigningKey.privateKey(view, c.SigningPassphrase); err != nil {
		return o, fmt.Errorf("signing_private_key: %w", err)
	}
	o.template.PublicKey = o.signer.Public()
	if err := c.identify(view, o.template); err != nil {
		return o, err
	}
	if o.issuer, err = c.issuer(view, o); err != nil {
		return o, err
	}
	for _, material := range c.Append {
		blocks, err := material.certificates(view)
		if err != nil {
			return o, fmt.Errorf("append_certs: %w", err)
		}
		o.chain = append(o.chain, blocks...)
	}
	o.template.SignatureAlgorithm = c.Digest.algorithm(o.signer.Public())
	o.template.SerialNumber = c.Serial.Int
	o.template.NotBefore = c.NotBefore.Time
	o.template.NotAfter = c.NotAfter.Time
	return o, nil
}

// identify gives the template its key and subject.
func (c *CertificateManaged) identify(view host.View, template *x509.Certificate) (err error) {
	var requested Name
	if c.Request != "" {
		request, err := c.Request.request(view)
		if err != nil {
			return fmt.Errorf("csr: %w", err)
		}
		template.PublicKey = request.PublicKey
		requested = request.Subject.Names
		if c.AltNames.Items == nil {
			template.DNSNames = request.DNSNames
			template.IPAddresses = request.IPAddresses
			template.EmailAddresses = request.EmailAddresses
			template.URIs = request.URIs
		}
	} else if key := cmp.Or(c.PublicKey, c.PrivateKey); key != "" {
		if template.PublicKey, err = key.publicKey(view, c.Passphrase); err != nil {
			return fmt.Errorf("the certificate's key: %w", err)
		}
	}
	subject := c.name(requested)
	template.Subject.Names = subject
	if template.RawSubject, err = subject.encode(); err != nil {
		return fmt.Errorf("subject: %w", err)
	}
	if template.SubjectKeyId, err = keyID(c.KeyID, template.PublicKey); err != nil {
		return fmt.Errorf("subjectKeyIdentifier: %w", err)
	}
	return nil
}

// keyID follows RFC 5280, as OpenSSL does, so that an authority keeps its identifier when it is renewed.
func keyID(setting string, key crypto.PublicKey) ([]byte, error) {
	if setting != "hash" {
		return hex.DecodeString(strings.ReplaceAll(setting, ":", ""))
	}
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		return nil, err
	}
	var info struct {
		Algorithm pkix.AlgorithmIdentifier
		Key       asn1.BitString
	}
	_, err = asn1.Unmarshal(der, &info)
	sum := sha1.Sum(info.Key.Bytes)
	return sum[:], err
}

func (c *CertificateManaged) issuer(view host.View, o order) (*x509.Certificate, error) {
	if c.SigningCert == "" {
		if !sameKey(o.signer.Public(), o.template.PublicKey) {
			return nil, errors.New("signing_cert is needed, since signing_private_key is not the certificate's own key")
		}
		return o.template, nil
	}
	return c.SigningCert.authority(view, o.signer)
}

// compare notes the ways in which a certificate is not the one ordered.
func (o order) compare(file *draft, have *x509.Certificate) {
	want := o.template
	if want.SerialNumber != nil {
		file.note("serial_number", want.SerialNumber.Cmp(have.SerialNumber) != 0, value.Str(colonHex(want.SerialNumber.Bytes())))
	}
	file.note("not_before", !want.NotBefore.IsZero() && !want.NotBefore.Equal(have.NotBefore), value.Str(want.NotBefore.Format(time.DateTime)))
	file.note("not_after", !want.NotAfter.IsZero() && !want.NotAfter.Equal(have.NotAfter), value.Str(want.NotAfter.Format(time.DateTime)))
	file.flag("private_key", !sameKey(have.PublicKey, want.PublicKey))
	file.flag("signing_private_key", !o.signed(have))
	file.noteName("subject_name", have.Subject, want.Subject)
	// A verifier finds the issuer by the very bytes of its name.
	issuerName := o.issuer.RawSubject
	if o.issuer == o.template {
		issuerName = have.RawSubject
	}
	file.note("issuer_name", !bytes.Equal(have.RawIssuer, issuerName), value.Str(Name(o.issuer.Subject.Names).rfc4514()))
	file.noteItems("extensions", extensionsOf(have), extensionsOf(want))
}

// signed reports whether a verifier would take the issuer's key for the certificate, and accept its signature.
func (o order) signed(c *x509.Certificate) bool {
	id := o.issuer.SubjectKeyId
	if o.issuer != o.template && id != nil && c.AuthorityKeyId != nil && !bytes.Equal(c.AuthorityKeyId, id) {
		return false
	}
	verifier := x509.Certificate{PublicKey: o.signer.Public()}
	return verifier.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
}

// clock stands still for a day on a simulated machine, so that two simulations of one node give the same file.
func clock(view host.View) time.Time {
	if simulated(view) {
		return time.Now().UTC().Truncate(24 * time.Hour)
	}
	return time.Now().UTC()
}

// clockSkew lets a machine whose clock is a little behind accept a new certificate.
const clockSkew = 5 * time.Minute

func (o order) issue(view host.View, days int) (*x509.Certificate, error) {
	template := *o.template
	now := clock(view)
	if simulated(view) {
		sum := sha256.Sum256(slices.Concat(template.RawSubject, template.SubjectKeyId))
		template.SerialNumber = cmp.Or(template.SerialNumber, new(big.Int).SetBytes(sum[:16]))
	}
	template.NotBefore = cmp.Or(template.NotBefore, now.Add(-clockSkew))
	template.NotAfter = cmp.Or(template.NotAfter, now.AddDate(0, 0, days))
	der, err := x509.CreateCertificate(rand.Reader, &template, o.issuer, template.PublicKey, o.signer.Signer)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}
