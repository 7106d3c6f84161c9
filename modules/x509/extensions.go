package x509

import (
	"bytes"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Extensions holds the arguments that say what a certificate is good for. Each takes OpenSSL's text, a list
// or a mapping.
type Extensions struct {
	Constraints       value.Value `salt:"basicConstraints|X509v3 Basic Constraints" doc:"Whether it is an authority, such as 'critical CA:true, pathlen:0'."`
	Usage             value.Value `salt:"keyUsage|X509v3 Key Usage" doc:"What the key may do, such as 'critical digitalSignature, keyEncipherment'."`
	ExtendedUsage     value.Value `salt:"extendedKeyUsage|X509v3 Extended Key Usage" doc:"Its purposes, such as 'serverAuth, clientAuth', or object identifiers."`
	KeyID             value.Value `salt:"subjectKeyIdentifier|X509v3 Subject Key Identifier" doc:"The key's identifier: hash, the default, or hex digits."`
	IssuerID          value.Value `salt:"authorityKeyIdentifier|X509v3 Authority Key Identifier" doc:"How it names its issuer: by keyid, the default, and with issuer:always by that one's serial number."`
	IssuerNames       value.Value `salt:"issuerAltName|issuserAltName|X509v3 Issuer Alternative Name" doc:"Further names of the issuer, or issuer:copy."`
	Access            value.Value `salt:"authorityInfoAccess|Authority Information Access|X509v3 Authority Info Access" doc:"Where its issuer answers, each after OCSP;URI: or caIssuers;URI:."`
	AltNames          value.Value `salt:"subjectAltName|X509v3 Subject Alternative Name" doc:"Further names, each after DNS:, IP:, email:, URI:, RID:, dirName: or otherName:."`
	Lists             value.Value `salt:"crlDistributionPoints|X509v3 CRL Distribution Points" doc:"Where its revocation lists are: each after URI:, or a mapping with fullname, relativename, crlissuer and reasons."`
	Policies          value.Value `salt:"certificatePolicies|X509v3 Certificate Policies" doc:"Object identifiers, or a mapping from them to URLs and to notices with text, organization and noticeNumbers."`
	PolicyConstraints value.Value `salt:"policyConstraints|X509v3 Policy Constraints" doc:"The numbers requireExplicitPolicy and inhibitPolicyMapping."`
	InhibitAnyPolicy  value.Value `salt:"inhibitAnyPolicy|X509v3 Inhibit Any Policy" doc:"After how many certificates anyPolicy stops counting."`
	NameConstraints   value.Value `salt:"nameConstraints|X509v3 Name Constraints" doc:"The names that an authority may certify, such as 'permitted;DNS:.example.org, excluded;IP:10.0.0.0/8'."`
	NoCheck           value.Value `salt:"noCheck|OCSP No Check" doc:"True for an OCSP responder whose own certificate is not to be checked."`
	Features          value.Value `salt:"tlsfeature|TLS Feature" doc:"status_request or status_request_v2."`

	_ args.Unsupported `salt:"nsComment|nsCertType|Netscape Comment|Netscape Certificate Type"`
	// It belongs to revocation lists, and Salt passes over it here.
	_ args.Inert `salt:"issuingDistributionPoint|X509v3 Issuing Distribution Point"`
}

// choice is an extension with its argument, which is nil if that was left out.
type choice struct {
	extensionKind
	given value.Value
}

// isOn is false for None too, with which a policy keeps a request's extension out.
func (c choice) isOn() bool { return value.Truth(c.given) || c.given == value.Int(0) }

// choices are in the order in which Salt writes them.
func (e Extensions) choices() []choice {
	return []choice{
		{basicConstraintsKind(), e.Constraints},
		{keyUsageKind(), e.Usage},
		{extendedUsageKind(), e.ExtendedUsage},
		{subjectKeyKind(), e.KeyID},
		{authorityKeyKind(), e.IssuerID},
		{namesKind("issuerAltName", "2.5.29.18").ofIssuer(), e.IssuerNames},
		{accessKind(), e.Access},
		{namesKind("subjectAltName", altNamesID), e.AltNames},
		{pointsKind("crlDistributionPoints", "2.5.29.31").reported("cRLDistributionPoints").ofIssuer(), e.Lists},
		{policiesKind(), e.Policies},
		{policyConstraintsKind(), e.PolicyConstraints},
		{numberKind("inhibitAnyPolicy", "2.5.29.54"), e.InhibitAnyPolicy},
		{nameConstraintsKind(), e.NameConstraints},
		{noCheckKind(), e.NoCheck},
		{featuresKind(), e.Features},
	}
}

// extensionKind is one extension: how its argument is read, and how it is shown.
type extensionKind struct {
	// name is that of the argument, and change the one in a report.
	name, change string
	id           asn1.ObjectIdentifier
	// issuers marks one that a request has no say in.
	issuers bool
	build   func(settings, parties) ([]byte, error)
	show    func(der []byte) (*value.Dict, error)
}

// parties are those that an extension may speak of. Any may be missing.
type parties struct {
	key PublicKey
	// issuer is nil for a certificate that signs itself, whose own identifier is keyID.
	issuer *Certificate
	keyID  []byte
}

// kindOf declares an extension whose value encoding/asn1 reads and writes as a T.
func kindOf[T any](name, id string, build func(settings, parties) (T, error), show func(T) *value.Dict) extensionKind {
	kind := extensionKind{name: name, change: name, id: oid(id)}
	kind.build = func(given settings, among parties) ([]byte, error) {
		built, err := build(given, among)
		if err != nil {
			return nil, err
		}
		return asn1.Marshal(built)
	}
	kind.show = func(der []byte) (*value.Dict, error) {
		parsed, err := fromDER[T](der)
		if err != nil {
			return nil, err
		}
		return show(parsed), nil
	}
	return kind
}

func (k extensionKind) reported(change string) extensionKind {
	k.change = change
	return k
}

func (k extensionKind) ofIssuer() extensionKind {
	k.issuers = true
	return k
}

// valued is how most extensions are shown.
func valued(content value.Value) *value.Dict { return value.NewDict().With("value", content) }

// extension is one that is wanted.
type extension struct {
	pkix.Extension
	// anyFlag accepts one that is not critical, as that was not asked for. implied accepts any, or none.
	anyFlag, implied bool
}

func (c choice) extension(among parties) (extension, error) {
	var given settings
	_ = given.DecodeArg(c.given) // it takes anything
	if len(given.items) == 0 && !given.critical {
		return extension{}, fmt.Errorf("%s is empty", c.name)
	}
	der, err := c.build(given, among)
	if err != nil {
		return extension{}, fmt.Errorf("%s: %w", c.name, err)
	}
	return extension{Extension: pkix.Extension{Id: c.id, Critical: given.critical, Value: der}}, nil
}

// errNoIssuer is the fault of an extension that copies from the issuer's certificate.
var errNoIssuer = errors.New("it needs a signing_cert with alternative names")

// checkChoices finds the faults that do not depend on the parties.
func checkChoices(choices []choice) error {
	for _, choice := range choices {
		if !choice.isOn() {
			continue
		}
		if _, err := choice.extension(parties{}); err != nil && !errors.Is(err, errNoIssuer) {
			return err
		}
	}
	return nil
}

func buildChoices(choices []choice, among parties) (built []extension, err error) {
	for _, choice := range choices {
		if !choice.isOn() {
			continue
		}
		one, err := choice.extension(among)
		if err != nil {
			return nil, err
		}
		built = append(built, one)
	}
	return built, nil
}

func written(wanted []extension) (plain []pkix.Extension) {
	for _, one := range wanted {
		plain = append(plain, one.Extension)
	}
	return plain
}

func findExtension(all []pkix.Extension, id asn1.ObjectIdentifier) *pkix.Extension {
	at := slices.IndexFunc(all, func(one pkix.Extension) bool { return one.Id.Equal(id) })
	if at < 0 {
		return nil
	}
	return &all[at]
}

// knownKinds are those of certificates, revocation lists and their entries.
func knownKinds() (kinds []extensionKind) {
	for _, choice := range slices.Concat(Extensions{}.choices(), listExtensions{}.choices(), entryExtensions{}.choices()) {
		kinds = append(kinds, choice.extensionKind)
	}
	return kinds
}

func changeName(id asn1.ObjectIdentifier) string {
	for _, kind := range knownKinds() {
		if kind.id.Equal(id) {
			return kind.change
		}
	}
	return id.String()
}

func compareExtensions(had []pkix.Extension, wanted []extension) (changes itemChanges) {
	for _, want := range wanted {
		switch have := findExtension(had, want.Id); {
		case want.implied:
		case have == nil:
			changes.added = append(changes.added, changeName(want.Id))
		case have.Critical != want.Critical && !want.anyFlag, !sameMembers(have.Value, want.Value):
			changes.changed = append(changes.changed, changeName(want.Id))
		}
	}
	for _, have := range had {
		if findExtension(written(wanted), have.Id) == nil {
			changes.removed = append(changes.removed, changeName(have.Id))
		}
	}
	return changes
}

// sameMembers ignores the order within a sequence, since a template may list a node's addresses in any.
func sameMembers(a, b []byte) bool {
	members := func(der []byte) (sorted [][]byte) {
		parts, err := fromDER[[]asn1.RawValue](der)
		if err != nil {
			return [][]byte{der}
		}
		for _, part := range parts {
			sorted = append(sorted, part.FullBytes)
		}
		slices.SortFunc(sorted, bytes.Compare)
		return slices.CompactFunc(sorted, bytes.Equal)
	}
	return slices.EqualFunc(members(a), members(b), bytes.Equal)
}

// showExtensions leaves out the unknown ones, as Salt does.
func showExtensions(all []pkix.Extension) *value.Dict {
	shown := value.NewDict()
	for _, kind := range knownKinds() {
		found := findExtension(all, kind.id)
		if found == nil {
			continue
		}
		details, err := kind.show(found.Value)
		if err != nil {
			details = valued(value.Str(colonHex(found.Value)))
		}
		entry := value.NewDict().With("critical", value.Bool(found.Critical))
		value.Update(entry, details, false)
		shown.With(kind.name, entry)
	}
	return shown
}
