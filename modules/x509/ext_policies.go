package x509

import (
	"encoding/asn1"
	"errors"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// The extensions about the policies under which a certificate was issued.

type policyInformation struct {
	ID         asn1.ObjectIdentifier
	Qualifiers []qualifier `asn1:"optional"`
}

type qualifier struct {
	ID      asn1.ObjectIdentifier
	Content asn1.RawValue
}

const (
	statementID = "1.3.6.1.5.5.7.2.1"
	noticeID    = "1.3.6.1.5.5.7.2.2"
)

type notice struct {
	Reference struct {
		Organization string `asn1:"utf8"`
		Numbers      []int
	} `asn1:"optional"`
	Text string `asn1:"optional,utf8"`
}

func (q *qualifier) DecodeArg(given value.Value) error {
	if text, ok := given.(value.Str); ok {
		der, err := asn1.MarshalWithParams(string(text), "ia5")
		*q = qualifier{oid(statementID), asn1.RawValue{FullBytes: der}}
		return err
	}
	var named struct {
		Organization string `salt:"organization"`
		Numbers      []int  `salt:"noticeNumbers"`
		Text         string `salt:"text"`
	}
	if err := bindMapping(&named, given); err != nil {
		return err
	}
	built := notice{Text: named.Text}
	built.Reference.Organization = named.Organization
	built.Reference.Numbers = named.Numbers
	der, err := asn1.Marshal(built)
	*q = qualifier{oid(noticeID), asn1.RawValue{FullBytes: der}}
	return err
}

func (q qualifier) show() value.Value {
	if q.ID.String() == statementID {
		return value.NewDict().With("practice_statement", value.Str(q.Content.Bytes))
	}
	parsed, _ := fromDER[notice](q.Content.FullBytes)
	var numbers value.Value = value.None
	if parsed.Reference.Numbers != nil {
		list := value.NewList()
		for _, number := range parsed.Reference.Numbers {
			list.Append(value.Int(number))
		}
		numbers = list
	}
	return value.NewDict().With("organization", textOrNone(parsed.Reference.Organization)).
		With("notice_numbers", numbers).With("explicit_text", textOrNone(parsed.Text))
}

func policiesKind() extensionKind {
	build := func(given settings, _ parties) ([]policyInformation, error) { return collect(given, item.policy) }
	return kindOf("certificatePolicies", "2.5.29.32", build, func(policies []policyInformation) *value.Dict {
		shown := value.NewList()
		for _, policy := range policies {
			qualifiers := value.NewList()
			for _, one := range policy.Qualifiers {
				qualifiers.Append(one.show())
			}
			shown.Append(value.NewDict().With(policy.ID.String(), qualifiers))
		}
		return valued(shown)
	})
}

func (i item) policy() (policyInformation, error) {
	id, ok := parseID(i.label)
	if !ok {
		return policyInformation{}, errNoID
	}
	built := policyInformation{ID: id}
	if !value.Truth(i.content) {
		return built, nil
	}
	err := args.Decode(&built.Qualifiers, i.content)
	return built, err
}

type policyConstraints struct {
	RequireExplicit int `asn1:"optional,tag:0,default:-1"`
	InhibitMapping  int `asn1:"optional,tag:1,default:-1"`
}

func policyConstraintsKind() extensionKind {
	return kindOf("policyConstraints", "2.5.29.36", buildPolicyConstraints, func(c policyConstraints) *value.Dict {
		return value.NewDict().With("inhibitPolicyMapping", countOrNone(c.InhibitMapping)).
			With("requireExplicitPolicy", countOrNone(c.RequireExplicit))
	})
}

func buildPolicyConstraints(given settings, _ parties) (policyConstraints, error) {
	built := policyConstraints{-1, -1}
	err := given.each(func(i item) (err error) {
		switch i.label {
		case "requireexplicitpolicy":
			built.RequireExplicit, err = count(i.content)
		case "inhibitpolicymapping":
			built.InhibitMapping, err = count(i.content)
		default:
			err = errors.New("expected requireExplicitPolicy or inhibitPolicyMapping")
		}
		return err
	})
	return built, err
}
