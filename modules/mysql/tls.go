package mysql

import (
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// tls is what an account needs of its connections.
type tls struct {
	SSL     bool   `salt:"ssl"`
	X509    bool   `salt:"x509"`
	Cipher  string `salt:"cipher"`
	Issuer  string `salt:"issuer"`
	Subject string `salt:"subject"`
}

// String is the operand of REQUIRE, or empty. Each requirement includes those before it.
func (t tls) String() string {
	details := clause("AND CIPHER", t.Cipher) + clause("AND ISSUER", t.Issuer) + clause("AND SUBJECT", t.Subject)
	switch {
	case details != "":
		return strings.TrimPrefix(details, " AND ")
	case t.X509:
		return "X509"
	case t.SSL:
		return "SSL"
	}
	return ""
}

// Requirement is the operand of REQUIRE, or empty to leave it as it is.
type Requirement string

// DecodeArg reads a list such as [{SSL: true}, {CIPHER: name}].
func (r *Requirement) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	var items []*value.Dict
	if err := args.Decode(&items, given); err != nil {
		return err
	}
	keywords := value.NewDict()
	for _, item := range items {
		for key, setting := range item.All() {
			keywords.With(strings.ToLower(strings.TrimSpace(value.Text(key))), setting)
		}
	}
	var need tls
	if err := args.Bind(&need, value.Args{Keywords: keywords}); err != nil {
		return err
	}
	*r = Requirement(need.String())
	return nil
}
