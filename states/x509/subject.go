package x509

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Subject holds the arguments that say whom a certificate is for.
type Subject struct {
	Country      []string `salt:"C|countryName" doc:"The subject's country, as two letters."`
	Province     []string `salt:"ST|SP|stateOrProvinceName" doc:"Its state or province."`
	Locality     []string `salt:"L|localityName" doc:"Its town."`
	Street       []string `salt:"STREET" doc:"Its street."`
	Organization []string `salt:"O|organizationName" doc:"Its organization, or several."`
	Unit         []string `salt:"OU|organizationUnitName" doc:"Its unit of the organization, or several."`
	CommonName   []string `salt:"CN|commonName" doc:"Its common name."`
	Email        []string `salt:"Email|emailAddress|MAIL" doc:"Its mail address."`
	GivenName    []string `salt:"GN|givenName" doc:"Its given name."`
	Surname      []string `salt:"SN|surname" doc:"Its surname."`
	UserID       []string `salt:"UID" doc:"Its user ID."`
	Serial       []string `salt:"SERIALNUMBER|serialNumber" doc:"Its own serial number, as opposed to the certificate's."`
	Whole        Name     `salt:"subject" doc:"The whole subject instead: text such as CN=a,O=b, a list of such parts, or a mapping."`
}

// attribute is one kind of part in a name.
type attribute struct {
	label  string
	id     asn1.ObjectIdentifier
	values []string
}

func (s *Subject) attributes() []attribute {
	standard := func(n int) asn1.ObjectIdentifier { return asn1.ObjectIdentifier{2, 5, 4, n} }
	return []attribute{
		{"DC", asn1.ObjectIdentifier{0, 9, 2342, 19200300, 100, 1, 25}, nil},
		{"C", standard(6), s.Country},
		{"ST", standard(8), s.Province},
		{"L", standard(7), s.Locality},
		{"STREET", standard(9), s.Street},
		{"O", standard(10), s.Organization},
		{"OU", standard(11), s.Unit},
		{"CN", standard(3), s.CommonName},
		{"Email", asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 1}, s.Email},
		{"GN", standard(42), s.GivenName},
		{"SN", standard(4), s.Surname},
		{"UID", asn1.ObjectIdentifier{0, 9, 2342, 19200300, 100, 1, 1}, s.UserID},
		{"SERIALNUMBER", standard(5), s.Serial},
	}
}

// name returns the subject. Parts that no argument names are taken from base.
func (s *Subject) name(base Name) Name {
	if s.Whole != nil {
		return s.Whole
	}
	name := slices.Clone(base)
	for _, attribute := range s.attributes() {
		if attribute.values != nil {
			name = slices.DeleteFunc(name, func(part pkix.AttributeTypeAndValue) bool { return part.Type.Equal(attribute.id) })
		}
		for _, text := range attribute.values {
			name = append(name, pkix.AttributeTypeAndValue{Type: attribute.id, Value: text})
		}
	}
	return name
}

// Name is the parts of a distinguished name, the most general first.
type Name []pkix.AttributeTypeAndValue

func (n *Name) DecodeArg(given value.Value) error {
	var parts []string
	switch given := given.(type) {
	case *value.Dict:
		var fields Subject
		err := args.Bind(&fields, value.Args{Keywords: given})
		*n = fields.name(nil)
		return err
	case value.Str:
		// RFC 4514 writes the most specific part first.
		parts = splitEscaped(string(given))
		slices.Reverse(parts)
	default:
		if err := args.Decode(&parts, given); err != nil {
			return err
		}
	}
	known := new(Subject).attributes()
	for _, part := range parts {
		label, text, found := strings.Cut(strings.TrimSpace(part), "=")
		at := slices.IndexFunc(known, func(a attribute) bool { return strings.EqualFold(a.label, label) })
		if !found || at < 0 {
			return errors.New("expected parts such as CN=name, with known labels")
		}
		*n = append(*n, pkix.AttributeTypeAndValue{Type: known[at].id, Value: text})
	}
	return nil
}

// splitEscaped splits at the commas that no backslash precedes.
func splitEscaped(text string) (parts []string) {
	var part []byte
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && i+1 < len(text):
			i++
			part = append(part, text[i])
		case text[i] == ',':
			parts = append(parts, string(part))
			part = nil
		default:
			part = append(part, text[i])
		}
	}
	return append(parts, string(part))
}

// encode gives each part a set of its own, and mail addresses and domains the string type that they must have.
func (n Name) encode() ([]byte, error) {
	sequence := make(pkix.RDNSequence, len(n))
	for i, part := range n {
		if label := labelOf(part.Type); label == "Email" || label == "DC" {
			part.Value = asn1.RawValue{Tag: asn1.TagIA5String, Bytes: fmt.Append(nil, part.Value)}
		}
		sequence[i] = pkix.RelativeDistinguishedNameSET{part}
	}
	return asn1.Marshal(sequence)
}

// text lists the parts sorted, since tools differ in their order and nobody asks for one.
func (n Name) text() string {
	parts := make([]string, len(n))
	for i, part := range n {
		parts[i] = fmt.Sprint(labelOf(part.Type), "=", part.Value)
	}
	return sortedText(parts)
}

func (n Name) rfc4514() string {
	var parts []string
	for _, part := range slices.Backward(n) {
		parts = append(parts, labelOf(part.Type)+"="+strings.ReplaceAll(fmt.Sprint(part.Value), ",", `\,`))
	}
	return strings.Join(parts, ",")
}

func labelOf(id asn1.ObjectIdentifier) string {
	for _, attribute := range new(Subject).attributes() {
		if attribute.id.Equal(id) {
			return attribute.label
		}
	}
	return id.String()
}

func sortedText(items []string) string {
	slices.Sort(items)
	return strings.Join(slices.Compact(items), ", ")
}
