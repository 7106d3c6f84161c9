package x509

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/states"
)

type RevocationsManaged struct {
	Target
	SigningKey        Material       `salt:"signing_private_key,required" doc:"The authority's key, as a path or PEM text."`
	Revoked           []Revocation   `salt:"revoked" doc:"Mappings with a certificate or a serial_number, and perhaps not_after, revocation_date and reason."`
	DaysRemaining     *int           `salt:"days_remaining" doc:"Renew when fewer days are left: by default 30, or a third of a days_valid that is no longer than that. 0 never renews."`
	SigningCert       Material       `salt:"signing_cert,required" doc:"The authority's certificate, as a path or PEM text."`
	SigningPassphrase string         `salt:"signing_private_key_passphrase" doc:"What opens its key."`
	IncludeExpired    bool           `salt:"include_expired" doc:"Also list certificates that have expired."`
	DaysValid         int            `salt:"days_valid" default:"100" doc:"The days until the next list is due."`
	Digest            Digest         `salt:"digest" default:"sha256" doc:"The signature's hash: sha256, sha384 or sha512."`
	Extensions        ListExtensions `salt:"extensions" doc:"A mapping with cRLNumber: a number, or auto, the default, to count the lists."`
	Format

	_ args.Inert `salt:"text"`
}

const listBlock = "X509 CRL"

// ListExtensions are those of a whole revocation list.
type ListExtensions struct{ number *big.Int }

func (l *ListExtensions) DecodeArg(given value.Value) error {
	var named struct {
		Number string `salt:"cRLNumber" default:"auto"`

		// The issuer's key identifier is always written.
		_ args.Inert       `salt:"authorityKeyIdentifier"`
		_ args.Unsupported `salt:"authorityInfoAccess|deltaCRLIndicator|freshestCRL|issuerAltName|issuingDistributionPoint"`
	}
	if err := bindMapping(&named, given); err != nil || named.Number == "auto" {
		return err
	}
	l.number, _ = new(big.Int).SetString(named.Number, 10)
	if l.number == nil || l.number.Sign() < 0 {
		return errors.New("cRLNumber must be auto or a number")
	}
	return nil
}

func (r *RevocationsManaged) Validate() error {
	if r.DaysValid < 1 {
		return errors.New("days_valid must be at least 1")
	}
	return nil
}

func (r *RevocationsManaged) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	file, err := r.draft(env.View(), "certificate revocation list", r.Format)
	if err != nil {
		return states.Plan{}, err
	}
	if file.unwanted() {
		return r.notCreated(), nil
	}
	if err := r.checkLoss(env, keysIn(env.View(), file.data, ""), nil); err != nil {
		return states.Plan{}, err
	}
	key, err := r.SigningKey.privateKey(env.View(), r.SigningPassphrase)
	if err != nil {
		return states.Plan{}, fmt.Errorf("signing_private_key: %w", err)
	}
	issuer, err := r.SigningCert.authority(env.View(), key)
	if err != nil {
		return states.Plan{}, err
	}
	old, _ := x509.ParseRevocationList(file.first(listBlock)) // what is no list is replaced
	wanted, err := r.list(env.View(), key, cmp.Or(old, new(x509.RevocationList)))
	if err != nil {
		return states.Plan{}, err
	}
	r.compare(file, old, wanted, issuer)
	return file.finish(ctx, env, func(host.Host) ([]*pem.Block, error) {
		if file.onlyChanges("encoding") {
			return []*pem.Block{{Type: listBlock, Bytes: old.Raw}}, nil
		}
		return signList(wanted, *issuer, key)
	})
}

// list keeps the dates of the old one's revocations.
func (r *RevocationsManaged) list(view host.View, key privateKey, old *x509.RevocationList) (*x509.RevocationList, error) {
	now := clock(view)
	list := &x509.RevocationList{
		Number:     cmp.Or(r.Extensions.number, new(big.Int).Add(cmp.Or(old.Number, new(big.Int)), big.NewInt(1))),
		ThisUpdate: now.Add(-clockSkew), NextUpdate: now.AddDate(0, 0, r.DaysValid),
		SignatureAlgorithm: r.Digest.algorithm(key.Public()),
	}
	since := map[string]time.Time{}
	for _, entry := range old.RevokedCertificateEntries {
		since[entry.SerialNumber.String()] = entry.RevocationTime
	}
	for _, revoked := range r.Revoked {
		serial, end, err := revoked.identify(view)
		if err != nil {
			return nil, fmt.Errorf("revoked: %w", err)
		}
		if r.IncludeExpired || end.IsZero() || end.After(now) {
			list.RevokedCertificateEntries = append(list.RevokedCertificateEntries, x509.RevocationListEntry{
				SerialNumber: serial, ReasonCode: int(revoked.Reason), RevocationTime: cmp.Or(revoked.Date.Time, since[serial.String()], now),
			})
		}
	}
	return list, nil
}

func (r *RevocationsManaged) compare(file *draft, old, wanted *x509.RevocationList, issuer *x509.Certificate) {
	if old == nil {
		file.noteNew()
		return
	}
	file.noteEncoding()
	file.note("digest", r.Digest.differs(old.SignatureAlgorithm), value.Str(r.Digest))
	least := leastDays(r.DaysRemaining, 30, r.DaysValid)
	file.flag("expiration", least > 0 && old.NextUpdate.Before(time.Now().AddDate(0, 0, least)))
	file.note("issuer_name", !bytes.Equal(old.RawIssuer, issuer.RawSubject), value.Str(issuer.Subject.String()))
	file.flag("public_key", issuer.CheckSignature(old.SignatureAlgorithm, old.RawTBSRevocationList, old.Signature) != nil)
	file.noteItems("revocations", revocationsOf(old), revocationsOf(wanted))
	if r.Extensions.number != nil {
		file.noteItems("extensions", numberOf(old), numberOf(wanted))
	}
}

func revocationsOf(list *x509.RevocationList) *value.Dict {
	found := value.NewDict()
	for _, entry := range list.RevokedCertificateEntries {
		found.With(colonHex(entry.SerialNumber.Bytes()), value.Str(fmt.Sprint(entry.ReasonCode, entry.RevocationTime.Unix())))
	}
	return found
}

func numberOf(list *x509.RevocationList) *value.Dict {
	if list.Number == nil {
		return value.NewDict()
	}
	return value.NewDict().With("cRLNumber", value.Str(list.Number.String()))
}

// signList also serves an authority without the extensions that crypto/x509 insists on, and verifiers do not.
func signList(list *x509.RevocationList, issuer x509.Certificate, key privateKey) ([]*pem.Block, error) {
	issuer.KeyUsage = cmp.Or(issuer.KeyUsage, x509.KeyUsageCRLSign)
	if issuer.SubjectKeyId == nil {
		id, err := keyID("hash", key.Public())
		if err != nil {
			return nil, err
		}
		issuer.SubjectKeyId = id
	}
	der, err := x509.CreateRevocationList(rand.Reader, list, &issuer, key.Signer)
	return []*pem.Block{{Type: listBlock, Bytes: der}}, err
}
