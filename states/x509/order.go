package x509

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/rsa"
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
	o.template.SignatureAlgorithm = signatureAlgorithm(o.signer.Public(), c.Digest)
	o.template.SerialNumber, o.template.NotBefore, o.template.NotAfter = c.Serial.Int, c.NotBefore.Time, c.NotAfter.Time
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
		template.PublicKey, requested = request.PublicKey, request.Subject.Names
		if c.AltNames.Items == nil {
			template.DNSNames, template.IPAddresses = request.DNSNames, request.IPAddresses
			template.EmailAddresses, template.URIs = request.EmailAddresses, request.URIs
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
	blocks, err := c.SigningCert.certificates(view)
	if err != nil {
		return nil, fmt.Errorf("signing_cert: %w", err)
	}
	issuer, err := x509.ParseCertificate(blocks[0].Bytes)
	switch {
	case err != nil:
		return nil, fmt.Errorf("signing_cert: %w", err)
	case isPlaceholder(o.signer.kind):
		issuer.PublicKey = o.signer.Public()
	case !sameKey(o.signer.Public(), issuer.PublicKey):
		return nil, errors.New("signing_private_key does not match signing_cert")
	}
	return issuer, nil
}

func digests() []string { return []string{"sha256", "sha384", "sha512"} }

func signatureAlgorithm(key crypto.PublicKey, digest string) x509.SignatureAlgorithm {
	at := slices.Index(digests(), digest)
	switch key.(type) {
	case *rsa.PublicKey:
		return [...]x509.SignatureAlgorithm{x509.SHA256WithRSA, x509.SHA384WithRSA, x509.SHA512WithRSA}[at]
	case *ecdsa.PublicKey:
		return [...]x509.SignatureAlgorithm{x509.ECDSAWithSHA256, x509.ECDSAWithSHA384, x509.ECDSAWithSHA512}[at]
	}
	return x509.PureEd25519
}

// differences names the ways in which a certificate is not the one ordered.
func (o order) differences(have *x509.Certificate) (names []string) {
	note := func(name string, differs bool) {
		if differs && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	want := o.template
	had, wanted := properties(have), properties(want)
	for _, name := range slices.Concat(slices.Collect(wanted.Names()), slices.Collect(had.Names())) {
		note(name, !value.Equal(value.OrNone(had.Field(name)), value.OrNone(wanted.Field(name))))
	}
	note("Public Key", !sameKey(have.PublicKey, want.PublicKey))
	note("Issuer", !o.issued(have))
	note("Signature Algorithm", have.SignatureAlgorithm != want.SignatureAlgorithm)
	note("Serial Number", want.SerialNumber != nil && want.SerialNumber.Cmp(have.SerialNumber) != 0)
	note("Not Before", !want.NotBefore.IsZero() && !want.NotBefore.Equal(have.NotBefore))
	note("Not After", !want.NotAfter.IsZero() && !want.NotAfter.Equal(have.NotAfter))
	return names
}

// issued reports whether a verifier would find the issuer from the certificate, and accept its signature.
func (o order) issued(c *x509.Certificate) bool {
	name, id := o.issuer.RawSubject, o.issuer.SubjectKeyId
	if o.issuer == o.template {
		name, id = c.RawSubject, nil
	}
	if !bytes.Equal(c.RawIssuer, name) || id != nil && c.AuthorityKeyId != nil && !bytes.Equal(c.AuthorityKeyId, id) {
		return false
	}
	verifier := x509.Certificate{PublicKey: o.signer.Public()}
	return verifier.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
}

// clockSkew lets a machine whose clock is a little behind accept a new certificate.
const clockSkew = 5 * time.Minute

func (o order) issue(view host.View, days int) (*x509.Certificate, error) {
	template, now := *o.template, time.Now()
	if simulated(view) {
		// Two simulations of one node give the same file.
		now = now.Truncate(24 * time.Hour)
		sum := sha256.Sum256(slices.Concat(template.RawSubject, template.SubjectKeyId))
		template.SerialNumber = cmp.Or(template.SerialNumber, new(big.Int).SetBytes(sum[:16]))
	}
	template.NotBefore = cmp.Or(template.NotBefore, now.Add(-clockSkew))
	template.NotAfter = cmp.Or(template.NotAfter, now.UTC().AddDate(0, 0, days))
	der, err := x509.CreateCertificate(rand.Reader, &template, o.issuer, template.PublicKey, o.signer.Signer)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}
