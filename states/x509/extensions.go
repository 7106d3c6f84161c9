package x509

import (
	"cmp"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Extensions holds the arguments that say what a certificate is good for.
type Extensions struct {
	Constraints   Settings `salt:"basicConstraints|X509v3 Basic Constraints" doc:"Whether it is an authority, such as 'critical CA:true, pathlen:0'."`
	Usage         Settings `salt:"keyUsage|X509v3 Key Usage" doc:"What the key may do, such as 'critical digitalSignature, keyEncipherment'."`
	ExtendedUsage Settings `salt:"extendedKeyUsage|X509v3 Extended Key Usage" doc:"Its purposes, such as 'serverAuth, clientAuth', or object identifiers."`
	AltNames      Settings `salt:"subjectAltName|X509v3 Subject Alternative Name" doc:"Further names, each after DNS:, IP:, email: or URI:, as text or a list."`
	KeyID         string   `salt:"subjectKeyIdentifier|X509v3 Subject Key Identifier" default:"hash" doc:"The key's identifier: hash, or hex digits."`
	CRLs          Settings `salt:"crlDistributionPoints|X509v3 CRL Distribution Points" doc:"Where its revocation lists are, each after URI:."`
	Access        Settings `salt:"authorityInfoAccess|X509v3 Authority Info Access" doc:"Where its issuer answers, each after OCSP;URI: or caIssuers;URI:."`

	// The issuer's key identifier is always written.
	_ args.Inert       `salt:"authorityKeyIdentifier|X509v3 Authority Key Identifier"`
	_ args.Unsupported `salt:"issuerAltName|issuserAltName|issuingDistributionPoint|certificatePolicies|policyConstraints|inhibitAnyPolicy|nameConstraints|noCheck|nsComment|nsCertType|tlsfeature"`
}

// Settings is an extension as OpenSSL's configuration writes it, or the same as a list or mapping.
type Settings struct {
	Critical bool
	Items    []string
}

func (s *Settings) DecodeArg(given value.Value) error {
	switch given := given.(type) {
	case value.Str:
		for item := range strings.SplitSeq(string(given), ",") {
			s.add(item)
		}
	case *value.Dict:
		for key, item := range given.All() {
			if value.Text(key) == "critical" {
				s.Critical = value.Truth(item)
			} else {
				s.add(value.Text(key) + ":" + value.Text(item))
			}
		}
	default:
		items, err := value.Items(given)
		if err != nil {
			return args.Mismatch("text, a list or a mapping", given)
		}
		for _, item := range items {
			if err := s.DecodeArg(item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Settings) add(item string) {
	item = strings.TrimSpace(item)
	if word, rest, _ := strings.Cut(item, " "); word == "critical" {
		s.Critical = true
		item = strings.TrimSpace(rest)
	}
	if item != "" {
		s.Items = append(s.Items, item)
	}
}

// each calls visit with the label of each item, in lower case and without spaces, and what follows its colon.
func (s Settings) each(argument string, visit func(label, text string) error) error {
	for _, item := range s.Items {
		label, text, _ := strings.Cut(item, ":")
		if err := visit(strings.ToLower(strings.ReplaceAll(label, " ", "")), strings.TrimSpace(text)); err != nil {
			return fmt.Errorf("%s: %s: %w", argument, item, err)
		}
	}
	return nil
}

// template returns a certificate with nothing but the extensions.
func (e *Extensions) template() (*x509.Certificate, error) {
	c := &x509.Certificate{MaxPathLen: -1}
	var purposes []asn1.ObjectIdentifier
	err := cmp.Or(
		e.Constraints.each("basicConstraints", func(label, text string) error { return addConstraint(c, label, text) }),
		e.Usage.each("keyUsage", func(label, _ string) error { return addUsage(c, label) }),
		e.ExtendedUsage.each("extendedKeyUsage", func(label, _ string) error {
			purpose, err := purposeNamed(label)
			purposes = append(purposes, purpose)
			return err
		}),
		e.AltNames.each("subjectAltName", func(label, text string) error { return addAltName(c, label, text) }),
		e.CRLs.each("crlDistributionPoints", func(label, text string) error { return addAddress(c, "crl;"+label, text) }),
		e.Access.each("authorityInfoAccess", func(label, text string) error { return addAddress(c, label, text) }),
	)
	if err == nil && !c.IsCA && c.MaxPathLen >= 0 {
		err = errors.New("basicConstraints: pathlen needs CA:true")
	}
	if err != nil || purposes == nil {
		return c, err
	}
	encoded, err := asn1.Marshal(purposes)
	c.ExtraExtensions = []pkix.Extension{{Id: extendedUsageID(), Critical: e.ExtendedUsage.Critical, Value: encoded}}
	return c, err
}

func addConstraint(c *x509.Certificate, label, text string) (err error) {
	c.BasicConstraintsValid = true
	switch label {
	case "ca":
		return args.Decode(&c.IsCA, value.Str(text))
	case "pathlen":
		if c.MaxPathLen, err = strconv.Atoi(text); err == nil && c.MaxPathLen >= 0 {
			c.MaxPathLenZero = c.MaxPathLen == 0
			return nil
		}
	}
	return errors.New("expected CA:true, CA:false or pathlen:N")
}

// usageNames lists the usages by their bits.
func usageNames() []string {
	return []string{"digitalSignature", "nonRepudiation", "keyEncipherment", "dataEncipherment", "keyAgreement", "keyCertSign", "cRLSign", "encipherOnly", "decipherOnly"}
}

func addUsage(c *x509.Certificate, label string) error {
	if label == "certificatesign" {
		label = "keycertsign"
	}
	bit := slices.IndexFunc(usageNames(), func(name string) bool { return strings.EqualFold(name, label) })
	if bit < 0 {
		return fmt.Errorf("expected one of %s", strings.Join(usageNames(), ", "))
	}
	c.KeyUsage |= 1 << bit
	return nil
}

func extendedUsageID() asn1.ObjectIdentifier { return asn1.ObjectIdentifier{2, 5, 29, 37} }

// purposeNames lists the purposes by the last number of their identifiers, from 1.
func purposeNames() []string {
	return []string{"serverAuth", "clientAuth", "codeSigning", "emailProtection", "ipsecEndSystem", "ipsecTunnel", "ipsecUser", "timeStamping", "OCSPSigning"}
}

func purposeID(index int) asn1.ObjectIdentifier {
	return asn1.ObjectIdentifier{1, 3, 6, 1, 5, 5, 7, 3, index + 1}
}

func purposeNamed(label string) (id asn1.ObjectIdentifier, err error) {
	// OpenSSL also takes the names that it prints.
	label = strings.NewReplacer("tlsweb", "", "authentication", "auth", "e-mail", "email").Replace(label)
	if at := slices.IndexFunc(purposeNames(), func(name string) bool { return strings.EqualFold(name, label) }); at >= 0 {
		return purposeID(at), nil
	}
	for digits := range strings.SplitSeq(label, ".") {
		number, err := strconv.ParseUint(digits, 10, 31)
		if err != nil {
			return nil, fmt.Errorf("expected an object identifier or one of %s", strings.Join(purposeNames(), ", "))
		}
		id = append(id, int(number))
	}
	return id, nil
}

func addAltName(c *x509.Certificate, label, text string) error {
	if text == "" || strings.ContainsFunc(text, func(char rune) bool { return char <= ' ' || char > '~' }) {
		return errors.New("expected a label, a colon and a name in ASCII without spaces")
	}
	switch label {
	case "dns":
		c.DNSNames = append(c.DNSNames, text)
	case "email":
		c.EmailAddresses = append(c.EmailAddresses, text)
	case "ip", "ipaddress":
		address, err := netip.ParseAddr(text)
		if err != nil || address.Zone() != "" {
			return errors.New("not an IP address")
		}
		c.IPAddresses = append(c.IPAddresses, address.AsSlice())
	case "uri":
		address, err := url.Parse(text)
		c.URIs = append(c.URIs, address)
		return err
	case "rid", "dirname", "othername":
		return fmt.Errorf("this kind of name is %w", args.ErrUnsupported)
	default:
		return errors.New("expected one of the labels DNS, IP, email and URI")
	}
	return nil
}

func addAddress(c *x509.Certificate, label, text string) error {
	switch label {
	case "crl;uri":
		c.CRLDistributionPoints = append(c.CRLDistributionPoints, text)
	case "ocsp;uri":
		c.OCSPServer = append(c.OCSPServer, text)
	case "caissuers;uri":
		c.IssuingCertificateURL = append(c.IssuingCertificateURL, text)
	default:
		return fmt.Errorf("this form is %w", args.ErrUnsupported)
	}
	return nil
}
