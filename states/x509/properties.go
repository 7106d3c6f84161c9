package x509

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/value"
)

func colonHex(data []byte) string { return strings.ReplaceAll(fmt.Sprintf("% X", data), " ", ":") }

func (d *draft) noteName(name string, had, wanted pkix.Name) {
	d.note(name, Name(had.Names).text() != Name(wanted.Names).text(), value.Str(Name(wanted.Names).rfc4514()))
}

// extensionsOf returns those of a certificate or a template, in a form that compares.
func extensionsOf(c *x509.Certificate) *value.Dict {
	found := value.NewDict()
	add := func(name string, items []string) {
		if len(items) > 0 {
			found.With(name, value.Str(sortedText(items)))
		}
	}
	add("basicConstraints", constraints(c))
	add("keyUsage", usages(c))
	add("extendedKeyUsage", purposes(c))
	add("subjectAltName", slices.Concat(labelled("DNS:", c.DNSNames), labelled("IP:", c.IPAddresses), labelled("email:", c.EmailAddresses), labelled("URI:", c.URIs)))
	add("cRLDistributionPoints", labelled("URI:", c.CRLDistributionPoints))
	add("authorityInfoAccess", slices.Concat(labelled("OCSP;URI:", c.OCSPServer), labelled("caIssuers;URI:", c.IssuingCertificateURL)))
	return found
}

func labelled[T any](label string, items []T) (texts []string) {
	for _, item := range items {
		texts = append(texts, fmt.Sprintf("%s%v", label, item))
	}
	return texts
}

func constraints(c *x509.Certificate) []string {
	switch {
	case !c.BasicConstraintsValid:
		return nil
	case c.IsCA && c.MaxPathLen >= 0:
		return []string{"CA:true", fmt.Sprint("pathlen:", c.MaxPathLen)}
	}
	return []string{fmt.Sprint("CA:", c.IsCA)}
}

func usages(c *x509.Certificate) (names []string) {
	for bit, name := range usageNames() {
		if c.KeyUsage&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func purposes(c *x509.Certificate) (names []string) {
	for _, extension := range slices.Concat(c.Extensions, c.ExtraExtensions) {
		if !extension.Id.Equal(extendedUsageID()) {
			continue
		}
		var ids []asn1.ObjectIdentifier
		_, _ = asn1.Unmarshal(extension.Value, &ids) // parsing the certificate has checked it
		for _, id := range ids {
			name := id.String()
			if at := id[len(id)-1] - 1; at >= 0 && at < len(purposeNames()) && id.Equal(purposeID(at)) {
				name = purposeNames()[at]
			}
			names = append(names, name)
		}
		if extension.Critical {
			names = append(names, "critical")
		}
	}
	return names
}
