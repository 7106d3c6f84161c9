package x509

import (
	"cmp"
	"crypto/x509"
	"errors"
	"math/big"
	"slices"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// Revocation is one entry of a revocation list.
type Revocation struct{ revocation }

type revocation struct {
	Certificate Material    `salt:"certificate"`
	Serial      Serial      `salt:"serial_number"`
	NotAfter    Moment      `salt:"not_after"`
	Date        Moment      `salt:"revocation_date"`
	Reason      Reason      `salt:"reason"`
	Extensions  *value.Dict `salt:"extensions"`
}

func (r *Revocation) DecodeArg(given value.Value) error {
	// The old module takes a list of mappings under a label.
	if labelled, ok := given.(*value.Dict); ok && labelled.Len() == 1 {
		if parts, ok := labelled.Entries()[0].Value.(*value.List); ok {
			given = parts
		}
	}
	if err := bindMapping(&r.revocation, given); err != nil {
		return err
	}
	if r.Certificate == "" && r.Serial.Int == nil {
		return errors.New("each entry needs serial_number or certificate")
	}
	var extensions struct {
		Reason Reason           `salt:"CRLReason"`
		_      args.Unsupported `salt:"certificateIssuer|invalidityDate"`
	}
	if err := args.Bind(&extensions, value.Args{Keywords: r.Extensions}); err != nil {
		return err
	}
	r.Reason = cmp.Or(r.Reason, extensions.Reason)
	return nil
}

func (r Revocation) identify(view host.View) (serial *big.Int, end time.Time, err error) {
	if r.Certificate == "" {
		return r.Serial.Int, r.NotAfter.Time, nil
	}
	blocks, err := r.Certificate.certificates(view)
	if err != nil {
		return nil, end, err
	}
	certificate, err := x509.ParseCertificate(blocks[0].Bytes)
	if err != nil {
		return nil, end, err
	}
	return certificate.SerialNumber, certificate.NotAfter, nil
}

// Reason is a code of RFC 5280.
type Reason int

func (r *Reason) DecodeArg(given value.Value) error {
	names := []string{
		"unspecified", "keyCompromise", "cACompromise", "affiliationChanged", "superseded", "cessationOfOperation",
		"certificateHold", "", "removeFromCRL", "privilegeWithdrawn", "aACompromise",
	}
	code := slices.IndexFunc(names, func(name string) bool { return name != "" && strings.EqualFold(name, value.Text(given)) })
	if code < 0 {
		return args.Mismatch("a reason such as keyCompromise or superseded", given)
	}
	*r = Reason(code)
	return nil
}

// joined reads a mapping, or a list of mappings as one.
func joined(given value.Value) (*value.Dict, error) {
	var parts []*value.Dict
	if err := args.Decode(&parts, given); err != nil {
		return nil, err
	}
	whole := value.NewDict()
	for _, part := range parts {
		for _, entry := range part.Entries() {
			whole.Put(entry)
		}
	}
	return whole, nil
}

func bindMapping(target any, given value.Value) error {
	keywords, err := joined(given)
	if err != nil {
		return err
	}
	return args.Bind(target, value.Args{Keywords: keywords})
}
