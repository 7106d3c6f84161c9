package x509

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Revoking holds the arguments of a revocation list.
type Revoking struct {
	SigningKey        Material     `salt:"signing_private_key,required" doc:"The authority's key, as a path or PEM text."`
	Revoked           []revocation `salt:"revoked" doc:"Mappings with a certificate or a serial_number, and perhaps not_after, revocation_date and extensions: CRLReason, invalidityDate and certificateIssuer."`
	SigningCert       Material     `salt:"signing_cert,required" doc:"The authority's certificate, as a path or PEM text."`
	SigningPassphrase string       `salt:"signing_private_key_passphrase" doc:"What opens its key."`
	IncludeExpired    bool         `salt:"include_expired" doc:"Also list certificates that have expired."`
	DaysValid         int          `salt:"days_valid" default:"100" doc:"The days until the next list is due."`
	Digest            Digest       `salt:"digest" default:"sha256" doc:"The signature's hash, such as sha256, sha512 or sha3_256."`
	Format
	Extensions listExtensions `salt:"extensions" doc:"A mapping with cRLNumber (a number, or auto to count the lists; by default the time of signing), authorityKeyIdentifier, issuerAltName, authorityInfoAccess, issuingDistributionPoint, deltaCRLIndicator and freshestCRL."`

	_ args.Inert `salt:"text"`
}

func (r *Revoking) Validate() error {
	if r.DaysValid < 1 {
		return errors.New("days_valid must be at least 1")
	}
	return cmp.Or(r.CheckFormat(), checkChoices(r.choices(nil)))
}

func (r *Revoking) counts() bool { return r.Extensions.Number == value.Str("auto") }

// choices take the number of the list before, or nil.
func (r *Revoking) choices(last *big.Int) []choice {
	given := r.Extensions
	if r.counts() {
		given.Number = value.NewBigInt(new(big.Int).Add(cmp.Or(last, new(big.Int)), big.NewInt(1)))
	}
	return given.choices()
}

type revocation struct {
	Certificate Material        `salt:"certificate"`
	Serial      Serial          `salt:"serial_number"`
	NotAfter    Moment          `salt:"not_after"`
	Date        Moment          `salt:"revocation_date"`
	Reason      value.Value     `salt:"reason"`
	Extensions  entryExtensions `salt:"extensions"`
}

func (r *revocation) DecodeArg(given value.Value) error {
	// Salt's first module takes a list of mappings under a label, and the reason beside the extensions.
	if labelled, ok := given.(*value.Dict); ok && labelled.Len() == 1 {
		if parts, ok := labelled.Entries()[0].Value.(*value.List); ok {
			given = parts
		}
	}
	if err := bindMapping(r, given); err != nil {
		return err
	}
	if r.Certificate == "" && r.Serial.Int == nil {
		return errors.New("each entry needs serial_number or certificate")
	}
	r.Extensions.Reason = cmp.Or(r.Reason, r.Extensions.Reason)
	return checkChoices(r.Extensions.choices())
}

// entry is a revocation whose certificate has been read.
type entry struct {
	serial *big.Int
	// date is zero unless it is given.
	date, end  time.Time
	extensions []extension
}

func (r revocation) entry(view host.View, among parties) (entry, error) {
	extensions, err := buildChoices(r.Extensions.choices(), among)
	if err != nil {
		return entry{}, err
	}
	if r.Certificate == "" {
		return entry{r.Serial.Int, r.Date.Time, r.NotAfter.Time, extensions}, nil
	}
	certificate, err := r.Certificate.certificate(view)
	if err != nil {
		return entry{}, err
	}
	return entry{certificate.SerialNumber, r.Date.Time, certificate.NotAfter, extensions}, nil
}

// List is a revocation list to be signed, with everything read that it takes.
type List struct {
	*Revoking
	signing    signing
	issuer     *Certificate
	entries    []entry
	extensions []extension
	old        *x509.RevocationList
	// had holds the old list's entries by their serial numbers.
	had map[string]x509.RevocationListEntry
}

// Prepare takes the list that this one follows, or nil.
func (r *Revoking) Prepare(view host.View, old *x509.RevocationList) (*List, error) {
	key, err := r.SigningKey.privateKey(view, r.SigningPassphrase)
	if err != nil {
		return nil, fmt.Errorf("signing_private_key: %w", err)
	}
	list := &List{Revoking: r, old: cmp.Or(old, new(x509.RevocationList)), had: map[string]x509.RevocationListEntry{}}
	for _, had := range list.old.RevokedCertificateEntries {
		list.had[serialText(had.SerialNumber)] = had
	}
	if list.issuer, err = r.SigningCert.authority(view, key); err != nil {
		return nil, err
	}
	if list.signing, err = key.with(r.Digest); err != nil {
		return nil, err
	}
	among := parties{issuer: list.issuer}
	if list.extensions, err = buildChoices(r.choices(list.old.Number), among); err != nil {
		return nil, err
	}
	if r.counts() && list.old.Number != nil {
		list.extensions[0].implied = true
	}
	if err := list.addRequired(clock(view)); err != nil {
		return nil, err
	}
	for _, revoked := range r.Revoked {
		entry, err := revoked.entry(view, among)
		if err != nil {
			return nil, fmt.Errorf("revoked: %w", err)
		}
		if r.IncludeExpired || entry.end.IsZero() || entry.end.After(time.Now()) {
			list.entries = append(list.entries, entry)
		}
	}
	return list, nil
}

// addRequired adds what RFC 5280 has in every list. The lack of it is no reason to sign the old list again.
func (l *List) addRequired(now time.Time) error {
	if l.Extensions.Number == nil {
		// A count would start again without the old list, and clients keep the list with the highest number.
		next := big.NewInt(now.UnixMilli())
		if l.old.Number != nil && l.old.Number.Cmp(next) >= 0 {
			next.Add(l.old.Number, big.NewInt(1))
		}
		number := pkix.Extension{Id: oid(numberID), Value: fixedDER(next)}
		l.extensions = append(l.extensions, extension{Extension: number, implied: true})
	}
	if l.Extensions.IssuerID == nil {
		issuerID, err := choice{authorityKeyKind(), value.Str("keyid")}.extension(parties{issuer: l.issuer})
		if err != nil {
			return err
		}
		issuerID.implied = findExtension(l.old.Extensions, issuerID.Id) == nil
		l.extensions = append(l.extensions, issuerID)
	}
	return nil
}

// Compare notes the ways in which the old list is not this one.
func (l *List) Compare(changes Changes) {
	changes.noteDigest(l.old.Raw, l.Digest)
	name := l.issuer.RawSubject
	changes.Note("issuer_name", !bytes.Equal(l.old.RawIssuer, name), value.Str(NameOf(name).String()))
	changes.Flag("public_key", !envelope(l.old.Raw).isBy(l.signing.key.Public))
	var revocations itemChanges
	wanted := map[string]bool{}
	for _, entry := range l.entries {
		serial := serialText(entry.serial)
		wanted[serial] = true
		switch had, isListed := l.had[serial]; {
		case !isListed:
			revocations.added = append(revocations.added, serial)
		case !entry.date.IsZero() && !entry.date.Equal(had.RevocationTime),
			compareExtensions(had.Extensions, entry.extensions).any():
			revocations.changed = append(revocations.changed, serial)
		}
	}
	for _, had := range l.old.RevokedCertificateEntries {
		if serial := serialText(had.SerialNumber); !wanted[serial] {
			revocations.removed = append(revocations.removed, serial)
		}
	}
	changes.noteItems("revocations", revocations)
	changes.noteItems("extensions", compareExtensions(l.old.Extensions, l.extensions))
}

// listBody is RFC 5280's TBSCertList.
type listBody struct {
	Version                int
	Algorithm              pkix.AlgorithmIdentifier
	Issuer                 asn1.RawValue
	ThisUpdate, NextUpdate time.Time
	Revoked                []pkix.RevokedCertificate `asn1:"optional"`
	Extensions             []pkix.Extension          `asn1:"optional,explicit,tag:0"`
}

// Sign returns the list's DER. Revocations keep the dates that the old list gave them.
func (l *List) Sign(view host.View) ([]byte, error) {
	now := clock(view)
	body := listBody{
		Version: 1, Algorithm: l.signing.algorithm, Issuer: asn1.RawValue{FullBytes: l.issuer.RawSubject},
		ThisUpdate: now.Add(-clockSkew), NextUpdate: now.AddDate(0, 0, l.DaysValid), Extensions: written(l.extensions),
	}
	for _, entry := range l.entries {
		body.Revoked = append(body.Revoked, pkix.RevokedCertificate{
			SerialNumber: entry.serial, Extensions: written(entry.extensions),
			RevocationTime: cmp.Or(entry.date, l.had[serialText(entry.serial)].RevocationTime, now),
		})
	}
	return l.signing.sign(body)
}
