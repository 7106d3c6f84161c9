package x509

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Parts holds the arguments that each give one kind of part of a name.
type Parts struct {
	Country      []string `salt:"C|countryName" doc:"The subject's country, as two letters."`
	Province     []string `salt:"ST|SP|stateOrProvinceName" doc:"Its state or province."`
	Locality     []string `salt:"L|localityName" doc:"Its town."`
	Street       []string `salt:"STREET" doc:"Its street."`
	Organization []string `salt:"O|organizationName" doc:"Its organization, or several."`
	Unit         []string `salt:"OU|organizationUnitName" doc:"Its unit of the organization, or several."`
	CommonName   []string `salt:"CN|commonName" doc:"Its common name."`
	Email        []string `salt:"MAIL|Email|emailAddress" doc:"Its mail address."`
	Surname      []string `salt:"SN|surname" doc:"Its surname."`
	GivenName    []string `salt:"GN|givenName" doc:"Its given name."`
	UserID       []string `salt:"UID" doc:"Its user ID."`
	Number       []string `salt:"SERIALNUMBER|serialNumber" doc:"Its own serial number, as opposed to the certificate's."`
}

// Subject holds the arguments that say whom a certificate is for.
type Subject struct {
	Parts
	Whole Name `salt:"subject" doc:"The whole subject instead: text such as CN=a,O=b, a list of such parts, or a mapping."`
}

// field is one kind of part, with the texts that the arguments give it.
type field struct {
	label, id string
	texts     []string
}

const (
	domainID = "0.9.2342.19200300.100.1.25"
	emailID  = "1.2.840.113549.1.9.1"
)

func (p Parts) fields() []field {
	return []field{
		{"DC", domainID, nil},
		{"C", "2.5.4.6", p.Country},
		{"ST", "2.5.4.8", p.Province},
		{"L", "2.5.4.7", p.Locality},
		{"STREET", "2.5.4.9", p.Street},
		{"O", "2.5.4.10", p.Organization},
		{"OU", "2.5.4.11", p.Unit},
		{"CN", "2.5.4.3", p.CommonName},
		{"MAIL", emailID, p.Email},
		{"SN", "2.5.4.4", p.Surname},
		{"GN", "2.5.4.42", p.GivenName},
		{"UID", "0.9.2342.19200300.100.1.1", p.UserID},
		{"SERIALNUMBER", "2.5.4.5", p.Number},
	}
}

func labels() glossary {
	known := glossary{}
	for _, field := range (Parts{}).fields() {
		known[field.label] = field.id
	}
	return known
}

// over returns a name that takes from base the parts that no argument gives.
func (p Parts) over(base Name) Name {
	name := Name{}
	for _, part := range base.parts() {
		isGiven := func(f field) bool { return f.texts != nil && f.id == part.Type.String() }
		if !slices.ContainsFunc(p.fields(), isGiven) {
			name = append(name, pkix.RelativeDistinguishedNameSET{part})
		}
	}
	for _, field := range p.fields() {
		for _, text := range field.texts {
			if text != "" {
				name = append(name, pkix.RelativeDistinguishedNameSET{{Type: oid(field.id), Value: text}})
			}
		}
	}
	return name
}

func (s Subject) name(base Name) Name {
	if s.Whole != nil {
		return s.Whole
	}
	return s.over(base)
}

// Name is a distinguished name, the most general part first.
type Name pkix.RDNSequence

// NameOf takes the DER of a name in something that has been parsed.
func NameOf(der []byte) Name {
	sequence, _ := fromDER[pkix.RDNSequence](der)
	return Name(sequence)
}

func (n *Name) DecodeArg(given value.Value) error {
	var texts []string
	switch given := given.(type) {
	case *value.Dict:
		var parts Parts
		err := args.Bind(&parts, value.Args{Keywords: given})
		*n = parts.over(nil)
		return err
	case value.Str:
		// RFC 4514 writes the most specific part first.
		texts = splitUnescaped(string(given), ',')
		slices.Reverse(texts)
	default:
		if err := args.Decode(&texts, given); err != nil {
			return err
		}
	}
	for _, text := range texts {
		set, err := parseParts(text)
		if err != nil {
			return err
		}
		*n = append(*n, set)
	}
	return nil
}

// parseParts reads one step of a name, such as CN=a+UID=b. A plus that no label follows is text.
func parseParts(text string) (set pkix.RelativeDistinguishedNameSET, err error) {
	for _, part := range splitUnescaped(text, '+') {
		label, content, found := strings.Cut(part, "=")
		label = strings.TrimSpace(label)
		if strings.EqualFold(label, "Email") || strings.EqualFold(label, "emailAddress") {
			label = "MAIL"
		}
		id, err := labels().find(label)
		switch {
		case found && err == nil:
			set = append(set, pkix.AttributeTypeAndValue{Type: id, Value: unescape(content)})
		case set != nil:
			set[len(set)-1].Value = fmt.Sprint(set[len(set)-1].Value, "+", unescape(part))
		default:
			return nil, errors.New("expected parts such as CN=name, with known labels")
		}
	}
	return set, nil
}

// splitUnescaped splits at the separators that no backslash precedes.
func splitUnescaped(text string, separator byte) (parts []string) {
	if text == "" && separator == ',' {
		return nil
	}
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case separator:
			parts = append(parts, text[start:i])
			start = i + 1
		}
	}
	return append(parts, text[start:])
}

func unescape(text string) string {
	var plain []byte
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			plain = append(plain, text[i])
			continue
		}
		i++
		code, err := hex.DecodeString(text[i:min(i+2, len(text))])
		if err != nil {
			plain = append(plain, text[i])
			continue
		}
		plain = append(plain, code...)
		i++
	}
	return string(plain)
}

func (n Name) parts() []pkix.AttributeTypeAndValue {
	var all []pkix.AttributeTypeAndValue
	for _, set := range n {
		all = append(all, set...)
	}
	return all
}

// encode gives mail addresses and domains the string type that they must have.
func (n Name) encode() ([]byte, error) {
	sequence := make(pkix.RDNSequence, len(n))
	for i, set := range n {
		for _, part := range set {
			if id := part.Type.String(); id == emailID || id == domainID {
				text := fmt.Sprint(part.Value)
				if !isASCII(text) {
					return nil, fmt.Errorf("%s must be in ASCII", labels().nameOf(part.Type))
				}
				part.Value = asn1.RawValue{Tag: asn1.TagIA5String, Bytes: []byte(text)}
			}
			sequence[i] = append(sequence[i], part)
		}
	}
	return asn1.Marshal(sequence)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(char rune) bool { return char > unicode.MaxASCII })
}

// Equal ignores the order of the parts, since tools differ in it and nobody asks for one.
func (n Name) Equal(other Name) bool { return slices.Equal(n.sorted(), other.sorted()) }

func (n Name) sorted() (texts []string) {
	for _, part := range n.parts() {
		texts = append(texts, fmt.Sprint(part.Type, "=", part.Value))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// String follows RFC 4514, which has labels for only some parts.
func (n Name) String() string {
	escape := strings.NewReplacer(`\`, `\\`, `,`, `\,`, `+`, `\+`, `"`, `\"`, `;`, `\;`, `<`, `\<`, `>`, `\>`)
	known := labels()
	for _, label := range []string{"MAIL", "SN", "GN", "SERIALNUMBER"} {
		delete(known, label)
	}
	var steps []string
	for _, set := range slices.Backward(n) {
		var parts []string
		for _, part := range set {
			parts = append(parts, known.nameOf(part.Type)+"="+escape.Replace(fmt.Sprint(part.Value)))
		}
		steps = append(steps, strings.Join(parts, "+"))
	}
	return strings.Join(steps, ",")
}

// data maps each label to its first text.
func (n Name) data() *value.Dict {
	found := value.NewDict()
	parts := n.parts()
	for _, field := range (Parts{}).fields() {
		at := slices.IndexFunc(parts, func(part pkix.AttributeTypeAndValue) bool { return part.Type.String() == field.id })
		if at >= 0 {
			found.With(field.label, value.Str(fmt.Sprint(parts[at].Value)))
		}
	}
	return found
}
